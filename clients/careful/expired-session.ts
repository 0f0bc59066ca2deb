import { SdkHttpError } from "@modelcontextprotocol/client";
import type { Connection, Repair } from "./repair.ts";

/**
 * Starts a new session when the server has forgotten the old one. The SDK would send the dead id
 * for ever. A request that got the 404 did not run, so it is sent again.
 */
export const expiredSession: Repair = ({ reconnect, timeoutMs }) => {
  let current: Connection | undefined;
  let expired = false;
  let renewal: Promise<unknown> | undefined;

  // Requests that fail together share one new session.
  const renew = () => {
    renewal ??= reconnect()
      // The SDK checks results against the output schemas of its connection's last list.
      .then(({ client }) => client.listTools(undefined, { timeout: timeoutMs }))
      .finally(() => {
        renewal = undefined;
      });
    return renewal;
  };

  return {
    afterConnect(connection) {
      current = connection;
      expired = false;
    },
    fetch: (next) => async (url, init) => {
      const response = await next(url, init);
      const session = new Headers(init?.headers).get("mcp-session-id");
      // The specification asks for 404, but many servers give 400.
      const refused =
        response.status === 404 || (response.status === 400 && init?.method === "POST");
      if (refused && session === current?.transport.sessionId) expired = true;
      return response;
    },
    async around(operation) {
      if (expired || renewal) await renew();
      const used = current;
      try {
        return await operation();
      } catch (error) {
        const notFound = error instanceof SdkHttpError && error.status === 404;
        if (!notFound || !used?.transport.sessionId) throw error;
        if (used === current || renewal) await renew();
        return operation();
      }
    },
  };
};
