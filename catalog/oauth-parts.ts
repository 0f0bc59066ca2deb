/** What the OAuth scenarios share. */

import type { Facts } from "../core/facts.ts";
import { pause } from "../core/plan.ts";
import { MODERN_REVISION } from "../core/revisions.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Rule, Script } from "../worker/script/schema.ts";
import { always } from "./define.ts";

export const OAUTH = {
  revisions: [MODERN_REVISION, "2025-11-25", "2025-06-18"],
  needs: "signIn",
} as const;

export const withOAuth = (...rules: Rule[]): Script => ({ server: { oauth: {} }, rules });

/** A client that has another kind of id too has to register here. */
export const BY_REGISTRATION = { identities: ["dynamic" as const] };

export const oauthError = (status: number, error: string, headers = {}): Effect => ({
  effect: "reply",
  status,
  headers,
  body: JSON.stringify({ error }),
});

export const challenge = (status: number, error: string, scope: string) =>
  oauthError(status, error, {
    "www-authenticate": `Bearer error="${error}", scope="${scope}", resource_metadata="{{resourceMetadataUrl}}"`,
  });

/** Many clients refresh only when `expires_in` has run out, and meet a 401 with a new sign-in. */
export const BRIEF_SECONDS = 1;

/** The step of a plan in which a token of that lifetime runs out. */
export const UNTIL_EXPIRED = pause(BRIEF_SECONDS * 1000 + 100);

export const refreshed = ({ tokenRefreshes }: Facts) => tokenRefreshes > 0;

export const authorized = ({ authorizations }: Facts) => authorizations > 0;

/** The challenge to a request that has no token. */
export const inviting = (header: string): Rule =>
  always({ auth: "missing" }, { effect: "edit", headers: { "www-authenticate": header } });

export const METADATA_URL = 'resource_metadata="{{resourceMetadataUrl}}"';

export const withoutIssSupport = always(
  { method: "oauth/server_metadata" },
  { effect: "edit", remove: ["/authorization_response_iss_parameter_supported"] },
);

/** Of a rule that 2025-11-25 brought in. */
export const since1125 = <T extends string, U extends string>(now: T, before: U) => ({
  modern: now,
  legacy: now,
  "2025-06-18": before,
});
