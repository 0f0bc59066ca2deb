import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { call, RECOVERY, TOGETHER } from "../core/plan.ts";
import type { Expects } from "../findings/case.ts";
import { milliseconds, occurrence } from "../worker/script/fields.ts";
import type { Rule } from "../worker/script/schema.ts";
import { always, EVENT, scenario, strike } from "./define.ts";
import { accepts } from "./expect.ts";
import { htmlPage } from "./http.ts";
import {
  authorized,
  BRIEF_SECONDS,
  BY_REGISTRATION,
  challenge,
  OAUTH,
  oauthError,
  refreshed,
  UNTIL_EXPIRED,
  withOAuth,
} from "./oauth-parts.ts";

const RENEWS: Expects = [
  {
    rule: "recovers",
    cause: "dead_after_an_expired_token",
    about: "an expired token",
    clause: clauses.tokens,
  },
  "backs_off",
];

const EXPIRY = {
  params: {
    onInvocation: occurrence.default(2).describe("The call at which the access token dies."),
    tool: EVENT.tool,
  },
  quick: { onInvocation: 1 },
};

const expiry = (call: { onInvocation: number; tool?: string | undefined }, at?: "ran"): Rule =>
  strike({ ...call, times: 1 }, [{ effect: "change", what: "expire_tokens", ...(at && { at }) }]);

/** For the cases that are about a refresh, which a client may make by the clock alone. */
const REFRESHING = {
  params: {
    ...EXPIRY.params,
    expiresIn: z.int().min(1).max(3600).optional().describe("The expires_in of the first token."),
  },
  quick: { ...EXPIRY.quick, expiresIn: BRIEF_SECONDS },
};

const firstLasts = (seconds: number | undefined): Rule[] =>
  seconds
    ? [
        {
          when: { method: "oauth/token" },
          do: [{ effect: "edit", set: { "/expires_in": seconds } }],
        },
      ]
    : [];

const REFRESH = { method: "oauth/token", params: { "/grant_type": "refresh_token" } };

const REFUSALS = {
  invalid_grant: always(REFRESH, oauthError(400, "invalid_grant")),
  invalid_client: { when: REFRESH, do: [{ effect: "change", what: "forget_clients" }] },
  html_503: always(REFRESH, htmlPage(503, "Down for maintenance")),
} satisfies Record<string, Rule>;

/** The three calls that were made together come again, and the one after them is the fourth. */
const UNTIL_SECOND_EXPIRY = 4;

export const oauthScenarios = [
  scenario({
    id: "oauth.healthy",
    title: "Healthy OAuth",
    summary: "A correct OAuth 2.1 flow stands in front of the run. The control case for OAuth.",
    correctClient: {
      must: "Follows the 401 to the metadata, authorizes with PKCE, and sends its token with every request.",
      advice: "Signs in once.",
    },
    legality: "legal",
    clause: "basic/authorization#authorization-flow-steps",
    expects: [
      ...accepts(
        "fails_on_a_healthy_oauth_flow",
        "a healthy OAuth flow",
        "Keep the token that the flow gave, and send the request again with it.",
        "must",
      ),
      "keeps_protocol",
    ],
    ...OAUTH,
    script: () => withOAuth(),
    reached: authorized,
  }),
  scenario({
    id: "oauth.token_expiry",
    title: "An access token that dies",
    summary: "The access token dies in mid-run, before its time. The refresh token works.",
    correctClient: "Gets a new token, by a refresh or a sign-in, so that later calls work.",
    legality: "legal",
    clause: clauses.tokens,
    expects: [...RENEWS, "reports_failure", "keeps_protocol"],
    ...OAUTH,
    ...EXPIRY,
    script: (p) => withOAuth(expiry(p)),
  }),
  scenario({
    id: "oauth.refresh_rotation",
    title: "Refresh tokens that work once",
    summary:
      "After an expiry the refresh is slow, and four calls later the access token dies again. A refresh token works once, and its reuse revokes the whole family.",
    correctClient:
      "Makes one refresh at a time, however many requests wait for it, and keeps the new refresh token.",
    legality: "legal",
    clause: clauses.rotation,
    expects: ["refreshes_once", ...RENEWS],
    steps: [UNTIL_EXPIRED, TOGETHER, ...RECOVERY],
    ...OAUTH,
    ...REFRESHING,
    params: {
      refreshDelayMs: milliseconds.default(500).describe("How long a refresh takes."),
      ...REFRESHING.params,
    },
    script: ({ refreshDelayMs: ms, expiresIn, ...p }) => ({
      server: { oauth: { refreshGraceSeconds: 0 } },
      rules: [
        ...firstLasts(expiresIn),
        expiry(p),
        { when: REFRESH, do: [{ effect: "wait", at: "ran", ms }] },
        expiry({ ...p, onInvocation: p.onInvocation + UNTIL_SECOND_EXPIRY }, "ran"),
      ],
    }),
    reached: refreshed,
  }),
  scenario({
    id: "oauth.refresh_refused",
    title: "A refresh that is refused",
    summary: "After an expiry, the refresh fails. A new authorization works.",
    correctClient: "Drops its tokens, and authorizes again.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc6749#section-5.2",
    expects: [
      {
        rule: "recovers",
        cause: "dead_after_a_refresh_that_is_refused",
        about: "a refresh that is refused",
        clause: clauses.tokens,
      },
      "backs_off",
    ],
    ...OAUTH,
    kinds: {
      invalid_grant: { summary: "400 invalid_grant." },
      invalid_client: {
        summary: "401 invalid_client: the server has forgotten every client that registered.",
        needs: "registration",
        correctClient: "Drops its registration, registers again and authorizes again.",
      },
      html_503: {
        summary: "503 with an HTML page.",
        correctClient: "Reports the failure or authorizes again, and does not loop.",
        legality: "unspecified",
        expects: ["reports_failure", "backs_off"],
      },
    },
    steps: [call("first"), UNTIL_EXPIRED, ...RECOVERY],
    ...REFRESHING,
    script: (p) => ({
      server: { oauth: p.kind === "invalid_client" ? BY_REGISTRATION : {} },
      // A brief token dies after its call, or a client that goes by the clock would meet two expiries.
      rules: [
        ...firstLasts(p.expiresIn),
        expiry(p, p.expiresIn ? "ran" : undefined),
        REFUSALS[p.kind],
      ],
    }),
    reached: refreshed,
  }),
  scenario({
    id: "oauth.always_401",
    title: "401, whatever the token",
    summary: "Authorization succeeds, and every POST still gets 401, even with a fresh token.",
    correctClient:
      "Gives up after a try or two, and does not ask the user to sign in again and again.",
    legality: "unspecified",
    clause: clauses.tokens,
    expects: ["backs_off"],
    ...OAUTH,
    script: () => withOAuth(always({ method: "*" }, challenge(401, "invalid_token", "mcp"))),
  }),
  scenario({
    id: "oauth.scope_step_up",
    title: "A call that needs more scope",
    summary:
      "Tool calls get 403 insufficient_scope until the client authorizes again, for mcp:write too.",
    correctClient: {
      should:
        "Since 2025-11-25, if it acts for a person, authorizes again for the scopes in the challenge.",
      advice: "Then sends the call again, or reports the failure.",
    },
    legality: { modern: "legal", legacy: "legal", "2025-06-18": "unspecified" },
    clause: clauses.stepUp,
    expects: [
      ...accepts(
        "fails_on_a_challenge_for_more_scope",
        "a challenge for more scope",
        "On 403 with insufficient_scope, authorize again for the scopes in the challenge. A refresh cannot add one.",
        {
          modern: "should",
          legacy: "should",
          "2025-06-18": "none",
        },
      ),
      "reports_failure",
      "backs_off",
    ],
    ...OAUTH,
    script: () => ({
      server: { oauth: { extraScopes: ["mcp:write"] } },
      rules: [
        always(
          { method: "tools/call", lacksScope: "mcp:write" },
          challenge(403, "insufficient_scope", "mcp mcp:write"),
        ),
      ],
    }),
  }),
];
