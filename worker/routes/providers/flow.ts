import { CodeChallengeMethod, OAuth2Client } from "arctic";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { MINUTE_MS } from "../../../core/limits.ts";
import { allowsEmail } from "../../env.ts";
import { randomId, Sealer, sameSecret } from "../../seal.ts";
import { cookieOptions, signIn } from "../cookie.ts";
import type { EdgeContext } from "../edge.ts";
import { ownOrigin } from "../origins.ts";
import { appOf } from "./index.ts";
import type { Provider, Verified } from "./provider.ts";

/** Why a sign-in failed. The console puts each into words. */
export const FAILURES = [
  "denied",
  "wrong_state",
  "unverified_email",
  "not_allowed",
  "not_configured",
  "provider_failed",
  "rate_limited",
] as const;

/** The console, told why. A fragment reaches no server and no log. */
export const failed = (failure: (typeof FAILURES)[number]) => `/#signin-error=${failure}`;

const ATTEMPT_COOKIE = "misfire_attempt";
const PROVIDER_MS = 8000;
const ATTEMPT_MS = 10 * MINUTE_MS;

/**
 * The "@" keeps every address apart from the owner's account. Being ASCII keeps addresses apart
 * from each other in lower case, where the Kelvin sign becomes a "k".
 */
const addressSchema = z.email({ pattern: z.regexes.html5Email }).max(254);

/** Starts an attempt in this browser. Gives the URL to send the person to. */
export function begin(c: EdgeContext, provider: Provider): string {
  const client = clientOf(c, provider);
  if (!client) return failed("not_configured");
  const state = randomId(16);
  const attempt = Sealer.of(c.env.SECRET).seal(provider.name, [state, Date.now() + ATTEMPT_MS]);
  setCookie(c, ATTEMPT_COOKIE, attempt, attemptOptions(c, provider));
  const url = client.createAuthorizationURLWithPKCE(
    provider.authorizationEndpoint,
    state,
    CodeChallengeMethod.S256,
    verifierOf(c, state),
    provider.scopes,
  );
  // Otherwise the provider takes whichever account the browser used last. Both know this name.
  url.searchParams.set("prompt", "select_account");
  return url.href;
}

/** Takes the provider's answer, and signs the person in. Gives the URL to send them to. */
export async function finish(c: EdgeContext, provider: Provider): Promise<string> {
  const client = clientOf(c, provider);
  if (!client) return failed("not_configured");
  const { state = "", code, error } = c.req.query();
  if (!isOwnAttempt(c, provider, state)) return failed("wrong_state");
  deleteCookie(c, ATTEMPT_COOKIE, attemptOptions(c, provider));
  if (error === "access_denied") return failed("denied");

  try {
    if (!code) throw new Error(`It sent the person back with ${error ?? "no code"}`);
    const emails = client
      .validateAuthorizationCode(provider.tokenEndpoint, code, verifierOf(c, state))
      .then((tokens) => provider.verifiedEmails(tokens, client.clientId));
    // arctic takes no signal, so a provider that hangs is left behind.
    const answer = await Promise.race([emails, scheduler.wait(PROVIDER_MS)]);
    if (!answer) throw new Error(`It had not answered after ${PROVIDER_MS} ms`);
    return await admit(c, answer);
  } catch (cause) {
    // Only as text: some of arctic's errors carry the token endpoint's whole answer.
    console.error(`Sign-in with ${provider.title} failed: ${cause}`);
    return failed("provider_failed");
  }
}

/** Somebody's work address is often not their main one, so any that is allowed will do. */
async function admit(c: EdgeContext, verified: Verified[]): Promise<string> {
  const addresses = verified.filter(({ email }) => addressSchema.safeParse(email).success);
  if (addresses.length === 0) return failed("unverified_email");
  const allowed = addresses.find((it) => allowsEmail(c.env, it.email, it.outsideDomain));
  if (!allowed) return failed("not_allowed");
  await signIn(c, allowed.email);
  return "/";
}

/** arctic's general client, because its class for GitHub leaves out PKCE, which GitHub offers. */
function clientOf({ env, req }: EdgeContext, provider: Provider): OAuth2Client | undefined {
  const app = appOf(provider, env);
  const callback = `${ownOrigin(new URL(req.url), env)}/auth/${provider.name}/callback`;
  return app && new OAuth2Client(app.id, app.secret, callback);
}

function isOwnAttempt(c: EdgeContext, { name }: Provider, state: string): boolean {
  const attempt = getCookie(c, ATTEMPT_COOKIE) ?? "";
  const [expected, expiresAt] = Sealer.of(c.env.SECRET).unseal(name, attempt) ?? [];
  return expected !== undefined && sameSecret(state, expected) && Number(expiresAt) > Date.now();
}

/** Derived, so that it is kept nowhere. Without SECRET, the state says nothing of it. */
const verifierOf = ({ env }: EdgeContext, state: string) =>
  Sealer.of(env.SECRET).digest("verifier", state, 64);

const attemptOptions = (c: EdgeContext, { name }: Provider) => ({
  ...cookieOptions(c),
  path: `/auth/${name}`,
  maxAge: ATTEMPT_MS / 1000,
});
