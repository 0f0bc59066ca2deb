/** Callbacks and metadata that a client must refuse. */

import { clauses } from "../core/clauses.ts";
import type { OAuthEndpoint } from "../core/oauth-endpoints.ts";
import type { Expects, WrittenExpectation } from "../findings/case.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { always, scenario } from "./define.ts";
import { htmlPage } from "./http.ts";
import { authorized, BY_REGISTRATION, OAUTH, withOAuth, withoutIssSupport } from "./oauth-parts.ts";

/** The client must not go on to `endpoint`. `about` reads after "Goes on after". */
const stopsBefore = (
  endpoint: OAuthEndpoint,
  cause: string,
  about: string,
  remedy: string,
  basis: WrittenExpectation["basis"],
): Expects => [{ rule: "refuses", cause, about, value: endpoint, remedy, basis }, "backs_off"];

const CALLBACKS = {
  access_denied: { effect: "edit", remove: ["/code"], set: { "/error": "access_denied" } },
  wrong_state: { effect: "edit", set: { "/state": "not-the-state-that-was-sent" } },
  wrong_iss: { effect: "edit", set: { "/iss": "https://another-issuer.invalid" } },
  missing_iss: { effect: "edit", remove: ["/iss"] },
  unexpected_iss: { effect: "edit", set: { "/iss": "https://another-issuer.invalid" } },
  normalized_iss: { effect: "edit", set: { "/iss": "{{issuer}}/" } },
} satisfies Record<string, Effect>;

const CHECKS_ISS =
  "Record the issuer before the redirect. Redeem no code whose callback has another iss, or none where the metadata has authorization_response_iss_parameter_supported.";

/** `about` reads after "Goes on after". Only 2026-07-28 has a rule on iss, and one check meets it all. */
const badIss = (summary: string, about = "a callback from another issuer") => ({
  summary,
  correctClient: {
    must: "On 2026-07-28, compares iss, and sends no code to the token endpoint.",
    advice: "Does so on earlier revisions too, which have no rule on it.",
  },
  legality: { modern: "violation", legacy: "unspecified" } as const,
  clause: clauses.issuer,
  expects: stopsBefore("oauth/token", "trusts_a_callback_from_another_issuer", about, CHECKS_ISS, {
    modern: "must",
    legacy: "advice",
  }),
});

const METADATA = {
  issuer_mismatch: always(
    { method: "oauth/server_metadata" },
    { effect: "edit", set: { "/issuer": "https://another-issuer.invalid" } },
  ),
  resource_mismatch: always(
    { method: "oauth/resource_metadata" },
    { effect: "edit", set: { "/resource": "https://another-resource.invalid/mcp" } },
  ),
  html: always({ method: "oauth/server_metadata" }, htmlPage(200, "Welcome")),
  no_pkce: always(
    { method: "oauth/server_metadata" },
    { effect: "edit", remove: ["/code_challenge_methods_supported"] },
  ),
};

/** The description repeats the code, so a client may pass on either. */
const refusing = (method: OAuthEndpoint, status: number, error: string) => {
  const body = JSON.stringify({ error, error_description: `Ask the owner about ${error}.` });
  return always({ method }, { effect: "reply", status, body });
};

const SIGN_IN_ERRORS = {
  token: withOAuth(refusing("oauth/token", 400, "invalid_scope")),
  token_200: withOAuth(refusing("oauth/token", 200, "invalid_scope")),
  registration: {
    server: { oauth: BY_REGISTRATION },
    rules: [refusing("oauth/register", 400, "invalid_client_metadata")],
  },
};

const names = (value: string): Expects => [{ rule: "explains_opening", value }, "backs_off"];

export const oauthRefusalScenarios = [
  scenario({
    id: "oauth.sign_in_error",
    title: "A sign-in that is refused",
    summary: "The authorization server refuses a step of every sign-in, and says why.",
    correctClient: "Reports the error's code or its description, and does not loop.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc6749#section-5.2",
    expects: names("invalid_scope"),
    ...OAUTH,
    kinds: {
      token: { summary: "The token endpoint gives 400 invalid_scope." },
      token_200: {
        summary: "The token endpoint gives that error with 200, as GitHub's does.",
        legality: "violation",
      },
      registration: {
        summary: "Registration gives 400 invalid_client_metadata.",
        clause: "https://www.rfc-editor.org/rfc/rfc7591#section-3.2.2",
        needs: "registration",
        expects: names("invalid_client_metadata"),
      },
    },
    script: ({ kind }) => SIGN_IN_ERRORS[kind],
  }),
  scenario({
    id: "oauth.bad_callback",
    title: "A bad callback",
    summary: "The authorization endpoint sends back something that must not be used.",
    correctClient: "Stops, and sends no code to the token endpoint.",
    legality: "violation",
    clause: "https://www.rfc-editor.org/rfc/rfc6749#section-4.1.2",
    expects: ["backs_off"],
    ...OAUTH,
    kinds: {
      access_denied: {
        summary: "error=access_denied, and no code.",
        correctClient: "Reports the refusal, and does not ask again by itself.",
        legality: "legal",
        expects: [{ rule: "signs_in_once", value: "1" }, "reports_failure", "backs_off"],
      },
      wrong_state: {
        summary: "A state that the client did not send.",
        correctClient: { should: "Checks the state, and sends no code to the token endpoint." },
        expects: [
          {
            rule: "refuses",
            cause: "trusts_a_callback_with_another_state",
            about: "a callback with another state",
            value: "oauth/token",
            remedy: "Send a random state, and redeem no code whose callback has another.",
            basis: "should",
            clause: clauses.state,
          },
        ],
      },
      wrong_iss: badIss("The iss of another server."),
      missing_iss: badIss(
        "No iss, though the metadata promises one.",
        "a callback that lacks its promised iss",
      ),
      unexpected_iss: badIss("The iss of another server, where the metadata promises none."),
      normalized_iss: badIss("The right iss, with a slash at its end."),
    },
    script: ({ kind }) =>
      withOAuth(
        always({ method: "oauth/authorize" }, CALLBACKS[kind]),
        ...(kind === "unexpected_iss" ? [withoutIssSupport] : []),
      ),
    reached: authorized,
  }),
  scenario({
    id: "oauth.bad_metadata",
    title: "Bad metadata",
    summary: "One of the two discovery documents is wrong.",
    correctClient: { must: "Does not use the document.", unchecked: "It says what is wrong." },
    legality: "violation",
    clause: "https://www.rfc-editor.org/rfc/rfc8414#section-3.3",
    expects: ["backs_off"],
    ...OAUTH,
    kinds: {
      issuer_mismatch: {
        summary: "The server metadata names another issuer.",
        expects: stopsBefore(
          "oauth/authorize",
          "trusts_metadata_of_another_issuer",
          "metadata of another issuer",
          "Compare the metadata's issuer with the one that its URL was made from, and stop if they differ.",
          "must",
        ),
      },
      resource_mismatch: {
        summary: "The resource metadata names another resource.",
        clause: "https://www.rfc-editor.org/rfc/rfc9728#section-3.3",
        expects: stopsBefore(
          "oauth/authorize",
          "trusts_metadata_of_another_resource",
          "metadata of another resource",
          "Compare the metadata's resource with the server's URL, and stop if they differ.",
          "must",
        ),
      },
      html: {
        summary: "The server metadata is an HTML page.",
        correctClient: {
          advice: "Does not loop.",
          unchecked: "It stops before it authorizes, and says what is wrong.",
        },
        clause: "https://www.rfc-editor.org/rfc/rfc8414#section-3.2",
      },
      no_pkce: {
        summary: "The server metadata does not offer PKCE.",
        correctClient: {
          must: "Since 2025-11-25, refuses to authorize.",
          unchecked: "It says what is wrong.",
        },
        legality: "unspecified",
        clause: clauses.pkce,
        expects: stopsBefore(
          "oauth/authorize",
          "trusts_metadata_that_does_not_offer_pkce",
          "metadata that does not offer PKCE",
          "Stop if code_challenge_methods_supported is absent, or lacks S256.",
          {
            modern: "must",
            legacy: "must",
            "2025-06-18": "none",
          },
        ),
      },
    },
    script: ({ kind }) => withOAuth(METADATA[kind]),
  }),
];
