import { isLoopback } from "./loopback.ts";

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"] as const;

/** Schemes that run or read something in the browser, rather than lead to a client. */
const NOT_A_CLIENT = /^(javascript|data|vbscript|file|blob|about|filesystem|view-source):$/;

export function isRedirectUri(text: string): boolean {
  const url = URL.parse(text);
  if (!url || text.includes("#") || url.username || url.password) return false;
  return url.protocol === "http:" ? isLoopback(url.hostname) : !NOT_A_CLIENT.test(url.protocol);
}
