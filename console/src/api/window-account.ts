import type { Me } from "../../../worker/types.ts";

/**
 * A window belongs to one account for as long as it is loaded. The cookie is the browser's, and can
 * change under it, so each request names the account, and the window starts afresh for another.
 */
let own: string | undefined;

/** Tells the browser's other windows who is signed in now. */
export const otherWindows = new BroadcastChannel("misfire");

export const naming = (path: string): string =>
  own ? `${path}${path.includes("?") ? "&" : "?"}account=${own}` : path;

export const ownAccount = (): string | undefined => own;

/** Takes the answer to "who is signed in". If that is somebody else, it never resolves. */
export async function adopt(me: Me | null): Promise<Me | null> {
  if (own !== undefined && own !== me?.id) return reload();
  if (me && own === undefined) otherWindows.postMessage(null);
  own = me?.id;
  return me;
}

export function reload(): Promise<never> {
  otherWindows.postMessage(null);
  location.reload();
  return new Promise(() => {});
}
