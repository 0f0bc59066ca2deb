import type { Repair } from "./repair.ts";

/** A request may have read the old token just before the new one was saved. */
const SHARED_FOR_MS = 1000;

/**
 * Lets requests that find their token dead share one refresh. The SDK makes one for each, and a
 * server whose refresh tokens work once takes the second for a theft, and revokes them all.
 */
export const oneRefresh: Repair = () => {
  const refreshes = new Map<string, Promise<Response>>();
  return {
    fetch: (next) => async (url, init) => {
      const token = init?.body instanceof URLSearchParams && init.body.get("refresh_token");
      if (!token) return next(url, init);
      let refresh = refreshes.get(token);
      if (!refresh) {
        refresh = next(url, init);
        refreshes.set(token, refresh);
        const forget = () => refreshes.delete(token);
        refresh
          .then((response) => hasSpent(token, response))
          .then((spent) => setTimeout(forget, spent ? SHARED_FOR_MS : 0).unref(), forget);
      }
      return (await refresh).clone();
    },
  };
};

/** A token that the server does not rotate is good for the next refresh, which must be a real one. */
async function hasSpent(token: string, response: Response): Promise<boolean> {
  return response.ok && (Object(await response.clone().json()).refresh_token ?? token) !== token;
}
