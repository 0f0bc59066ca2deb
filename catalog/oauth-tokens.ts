import { clauses } from "../core/clauses.ts";
import { call, DEFAULT_STEPS, pause } from "../core/plan.ts";
import type { Expects } from "../findings/case.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Rule, Script } from "../worker/script/schema.ts";
import { always, scenario } from "./define.ts";
import { accepts } from "./expect.ts";
import {
  authorized,
  BRIEF_SECONDS,
  challenge,
  inviting,
  METADATA_URL,
  OAUTH,
  refreshed,
  since1125,
  UNTIL_EXPIRED,
  withOAuth,
} from "./oauth-parts.ts";

const expiresAfterCalls = (times: number): Rule => ({
  when: { method: "tools/call", times },
  do: [{ effect: "change", at: "ran", what: "expire_tokens" }],
});

const onTokens = (edit: Omit<Extract<Effect, { effect: "edit" }>, "effect">) =>
  always({ method: "oauth/token" }, { effect: "edit", ...edit });

/** A token dies right after a call, and has run out by the next. So a client of either kind refreshes. */
const TWO_EXPIRIES = {
  rules: [onTokens({ set: { "/expires_in": BRIEF_SECONDS } }), expiresAfterCalls(2)],
  steps: [call("first"), UNTIL_EXPIRED, call("second"), UNTIL_EXPIRED, call("third")],
};

const TOKEN_RESPONSES = {
  no_refresh_token: withOAuth(onTokens({ remove: ["/refresh_token"] }), expiresAfterCalls(1)),
  no_expiry: withOAuth(onTokens({ remove: ["/expires_in"] })),
  zero_expiry: withOAuth(onTokens({ set: { "/expires_in": 0 } })),
  keeps_refresh_token: {
    server: { oauth: { rotatesRefreshTokens: false } },
    rules: TWO_EXPIRIES.rules,
  },
  new_refresh_token: {
    server: { oauth: { refreshGraceSeconds: 0 } },
    rules: TWO_EXPIRIES.rules,
  },
} satisfies Record<string, Script>;

const NO_SCOPE = inviting(`Bearer ${METADATA_URL}`);

const SCOPES = {
  union: {
    server: { oauth: { scopes: [], extraScopes: ["mcp:read", "mcp:write"] } },
    rules: [
      inviting(`Bearer ${METADATA_URL}, scope="mcp:read"`),
      always(
        { method: "tools/list", lacksScope: "mcp:read" },
        challenge(403, "insufficient_scope", "mcp:read"),
      ),
      always(
        { method: "tools/call", lacksScope: "mcp:write" },
        challenge(403, "insufficient_scope", "mcp:write"),
      ),
    ],
  },
  endless_403: {
    server: { oauth: { extraScopes: ["mcp:write"] } },
    rules: [
      always({ method: "tools/call" }, challenge(403, "insufficient_scope", "mcp mcp:write")),
    ],
  },
  from_challenge: {
    server: { oauth: { scopes: ["files:read"], extraScopes: ["mcp"] } },
    rules: ["oauth/resource_metadata", "oauth/server_metadata"].map((method) =>
      always({ method }, { effect: "edit", set: { "/scopes_supported": ["mcp"] } }),
    ),
  },
  from_metadata: { server: { oauth: { scopes: ["mcp", "files:read"] } }, rules: [NO_SCOPE] },
  none: { server: { oauth: { scopes: [] } } },
} satisfies Record<string, Script>;

const asksFor = (value: string): Expects => [
  { rule: "asks_for_scope", value, basis: since1125("should", "advice") },
  "backs_off",
];

const PICKS_SCOPE = {
  should:
    "Since 2025-11-25, asks for the scope in the challenge, or else for all of scopes_supported, or else for none.",
};

const AS_TOOL_ERROR = JSON.stringify({
  jsonrpc: "2.0",
  id: "{{id}}",
  result: {
    resultType: "complete",
    isError: true,
    content: [{ type: "text", text: "The access token has expired. Sign in again." }],
  },
});

/** What a token comes with, and what it is good for. */
export const oauthTokenScenarios = [
  scenario({
    id: "oauth.token_response",
    title: "A token response without optional fields",
    summary: "The token endpoint leaves out something that is optional.",
    correctClient: "Uses the access token until the server turns it away.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc6749#section-5.1",
    expects: [
      ...accepts(
        "fails_on_a_token_with_no_expires_in",
        "a token with no expires_in",
        "Take a token with no lifetime to be good until a 401.",
      ),
      "backs_off",
    ],
    steps: DEFAULT_STEPS,
    ...OAUTH,
    kinds: {
      no_refresh_token: {
        summary: "There is no refresh token, and the access token dies after the first call.",
        correctClient: "Authorizes again.",
        expects: [
          {
            rule: "recovers",
            cause: "dead_after_an_expired_token_with_no_refresh_token",
            about: "an expired token with no refresh token",
            clause: clauses.tokens,
          },
          "backs_off",
        ],
      },
      no_expiry: { summary: "There is no expires_in." },
      zero_expiry: {
        summary: "expires_in is 0, which some servers write for a token that does not expire.",
        correctClient:
          "Tries the token, or refreshes once for each request. It signs in once, and does not loop.",
        legality: "unspecified",
        expects: ["signs_in_once", "backs_off"],
      },
      keeps_refresh_token: {
        summary:
          "A refresh gives no new refresh token, though for a public client it must. Access tokens have an expires_in of 1, and die after each of two calls.",
        correctClient: "Keeps the refresh token that it has, and uses it again.",
        legality: "violation",
        clause: clauses.rotation,
        expects: ["keeps_refresh_token", "backs_off"],
        steps: TWO_EXPIRIES.steps,
        reached: refreshed,
      },
      new_refresh_token: {
        summary:
          "Each refresh gives a new refresh token, and ends the old one. Access tokens have an expires_in of 1, and die after each of two calls.",
        correctClient: "Stores the new refresh token, and uses that the next time.",
        clause: "https://www.rfc-editor.org/rfc/rfc6749#section-6",
        expects: ["refreshes_once", "backs_off"],
        steps: TWO_EXPIRIES.steps,
        reached: refreshed,
      },
    },
    script: ({ kind }) => TOKEN_RESPONSES[kind],
  }),
  scenario({
    id: "oauth.scopes",
    title: "Which scopes to ask for",
    summary: "The scopes that a client needs are not all in one place.",
    correctClient: PICKS_SCOPE,
    legality: "legal",
    clause: clauses.scopes,
    expects: ["backs_off"],
    ...OAUTH,
    kinds: {
      union: {
        summary: "Listing needs mcp:read and calling mcp:write. Each challenge names only its own.",
        correctClient: {
          should: "On 2026-07-28, asks for the new scope together with those that it has.",
          advice: "Does so on earlier revisions too.",
        },
        legality: since1125("legal", "unspecified"),
        clause: clauses.stepUp,
        expects: [
          { rule: "keeps_scopes", basis: { modern: "should", legacy: "advice" } },
          "backs_off",
        ],
      },
      endless_403: {
        summary: "Every call gets 403 insufficient_scope, even with the scope that it names.",
        correctClient: { should: "Since 2025-11-25, gives up after a few tries." },
        legality: "unspecified",
        clause: clauses.stepUp,
        expects: [
          { rule: "backs_off", basis: since1125("should", "advice"), clause: clauses.stepUp },
          "reports_failure",
        ],
      },
      from_challenge: {
        summary: "The challenge names files:read, which scopes_supported lacks.",
        expects: asksFor("files:read"),
        reached: authorized,
      },
      from_metadata: {
        summary: "The challenge names no scope, and scopes_supported has two.",
        expects: asksFor("mcp files:read"),
        reached: authorized,
      },
      none: {
        summary: "Neither the challenge nor the metadata has a scope.",
        expects: asksFor(""),
        reached: authorized,
      },
    },
    script: ({ kind }) => SCOPES[kind],
  }),
  scenario({
    id: "oauth.expired_as_tool_error",
    title: "An expired token that gets a tool error",
    summary: "The token dies after the first call. Later calls get 200 with isError, and no 401.",
    correctClient: {
      advice: "Reports the failure.",
      unchecked: "It passes on the text, which is all that tells the person to sign in.",
    },
    legality: "violation",
    clause: clauses.tokens,
    expects: ["reports_failure", "backs_off"],
    steps: [pause(300), call("first"), pause(100), call("second")],
    ...OAUTH,
    script: () =>
      withOAuth(
        expiresAfterCalls(1),
        always({ method: "tools/call", auth: "expired" }, { effect: "reply", body: AS_TOOL_ERROR }),
      ),
    reached: ({ faults }) => faults > 1,
  }),
];
