import { Problem } from "../../core/problem.ts";
import { show } from "../../core/validate.ts";
import { type Env, listSetting } from "../env.ts";
import { isLoopback } from "../protocol/loopback.ts";

const isAddress = (hostname: string) => /^(\d+(\.\d+){3}|\[.+\])$/.test(hostname);

/** A parse that fails is slow, and this is asked on every request. */
const configuredUrl = ({ MCP_ORIGIN }: Env) => (MCP_ORIGIN ? URL.parse(MCP_ORIGIN) : null);

/** The origin as the client sees it. Behind a tunnel that ends TLS, that is not the URL's own. */
export function ownOrigin(url: URL, env: Env): string {
  const configured = configuredUrl(env);
  return configured?.host === url.host ? configured.origin : url.origin;
}

/** The origin of the MCP URLs that we hand out. */
export const mcpOrigin = (url: URL, env: Env) => configuredUrl(env)?.origin ?? url.origin;

/** Guards a local server from DNS rebinding, which needs a name: `ip` lets any bare address in. */
export function foreignHost({ hostname }: URL, env: Env): Problem | undefined {
  if (env.ALLOWED_HOSTS === undefined || isLoopback(hostname)) return undefined;
  const allowed = listSetting(env.ALLOWED_HOSTS);
  if (allowed.includes(hostname) || (allowed.includes("ip") && isAddress(hostname)))
    return undefined;
  const message = `This server does not answer to the host ${show(hostname)}. Use 127.0.0.1, or start it with --public-url.`;
  return new Problem(403, "foreign_host", message);
}

/** Which pages may call the MCP endpoint from a browser. */
export function foreignOrigin(origin: string | null, url: URL, env: Env): Problem | undefined {
  if (origin === null || origin === ownOrigin(url, env)) return undefined;
  const allowed = listSetting(env.ALLOWED_ORIGINS).map((entry) => entry.replace(/\/$/, ""));
  if (isLoopback(URL.parse(origin)?.hostname ?? "") || allowed.includes(origin.toLowerCase()))
    return undefined;
  const message = `Pages at ${show(origin)} may not call this server. Add that origin to ALLOWED_ORIGINS.`;
  return new Problem(403, "foreign_origin", message);
}

/** A cookie goes along with requests from other sites' pages, so it only counts from ours. */
export function requireSameOrigin(request: Request, env: Env): void {
  const origin = request.headers.get("origin");
  if (origin === null || origin === ownOrigin(new URL(request.url), env)) return;
  const message = `This came from a page at ${show(origin)}. Use the console, or send the API token as a bearer.`;
  throw new Problem(403, "foreign_origin", message);
}
