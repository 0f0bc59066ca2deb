/** The stores and settings of wrangler.toml, and the secrets beside it. */
export interface Env {
  CONFIG: KVNamespace;
  DB: D1Database;
  ASSETS: Fetcher;
  /** Absent where `/mcp` has no limit per address, as on a local server by default. */
  MCP_LIMITER?: RateLimit;
  SIGN_IN_LIMITER: RateLimit;
  /** The bridge to the user's own server. Only a local server that was given one has it. */
  UPSTREAM?: Fetcher;

  SECRET: string;
  OWNER_TOKEN?: string;
  GOOGLE_CLIENT_ID?: string;
  GOOGLE_CLIENT_SECRET?: string;
  GITHUB_CLIENT_ID?: string;
  GITHUB_CLIENT_SECRET?: string;
  RESEND_API_KEY?: string;

  FEEDBACK_FROM?: string;
  FEEDBACK_TO?: string;
  ALLOWED_ORIGINS?: string;
  ALLOWED_EMAILS?: string;
  /** Host names that the Worker answers to, beside loopback. Unset, it answers to any. */
  ALLOWED_HOSTS?: string;
  /** Requests to `/mcp` per account and UTC day. Unset, there is no limit. */
  DAILY_LIMIT?: string;
  JURISDICTION?: DurableObjectJurisdiction | "";
  MCP_ORIGIN?: string;
}

/** The entries of a setting that holds a list, in lower case. */
export const listSetting = (setting: string | undefined) =>
  (setting ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

/** Whether ALLOWED_EMAILS has an address or its domain, with or without "@". Empty, it has all. */
export function allowsEmail(
  { ALLOWED_EMAILS }: Env,
  email: string,
  outsideDomain = false,
): boolean {
  const allowed = listSetting(ALLOWED_EMAILS);
  const address = email.toLowerCase();
  const domain = address.slice(address.lastIndexOf("@") + 1);
  const entries = outsideDomain ? [address] : [address, domain, `@${domain}`];
  return allowed.length === 0 || entries.some((it) => allowed.includes(it));
}
