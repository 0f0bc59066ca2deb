import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { CLIENT_METADATA_URL, KNOWN_CLIENT_ID } from "../core/oauth-identities.ts";
import { call, pause, RECOVERY } from "../core/plan.ts";
import { MODERN_REVISION } from "../core/revisions.ts";
import type { Expects, WrittenExpectation } from "../findings/case.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, scenario } from "./define.ts";
import { accepts } from "./expect.ts";
import {
  authorized,
  BY_REGISTRATION,
  inviting,
  METADATA_URL,
  OAUTH,
  since1125,
  withOAuth,
  withoutIssSupport,
} from "./oauth-parts.ts";

const DISCOVERIES = {
  bare_challenge: withOAuth(inviting("Bearer")),
  oidc_only: { server: { oauth: { metadataAt: "openid" } } },
  several_challenges: withOAuth(
    inviting(`Basic realm="a, b", DPoP algs="ES256", Bearer ${METADATA_URL}, scope="mcp"`),
  ),
  oidc_appended: { server: { oauth: { metadataAt: "openid_appended" } } },
  no_iss: withOAuth(
    withoutIssSupport,
    always({ method: "oauth/authorize" }, { effect: "edit", remove: ["/iss"] }),
  ),
} satisfies Record<string, Script>;

const finds = (
  cause: string,
  about: string,
  remedy: string,
  basis: WrittenExpectation["basis"] = "must",
): Expects => [...accepts(cause, about, remedy, basis), "backs_off"];

const OPENID = {
  correctClient: { must: "Since 2025-11-25, tries all three well-known URLs, and signs in." },
  legality: since1125("legal", "violation"),
  clause: clauses.serverMetadata,
  expects: finds(
    "fails_on_a_server_with_openid_metadata_alone",
    "a server with OpenID metadata alone",
    "After oauth-authorization-server, try openid-configuration before the issuer's path, and then after it.",
  ),
  reached: ({ requests }: { requests: number }) => requests > 1,
};

const AUTH_METHODS = {
  basic: "client_secret_basic",
  post: "client_secret_post",
  none: "none",
} as const;

/** How a client finds the authorization server, and becomes known to it. */
export const oauthDiscoveryScenarios = [
  scenario({
    id: "oauth.discovery",
    title: "Other forms of OAuth discovery",
    summary: "The authorization server is valid, but is not advertised in the most common way.",
    correctClient: { must: "Finds it, and signs in." },
    legality: "legal",
    clause: clauses.resourceMetadata,
    expects: ["backs_off"],
    ...OAUTH,
    kinds: {
      bare_challenge: {
        summary: 'The 401 says only "Bearer". The metadata is at its well-known URL.',
        legality: since1125("legal", "violation"),
        expects: finds(
          "fails_on_a_challenge_that_names_no_metadata",
          "a challenge that names no metadata",
          "Without resource_metadata, try /.well-known/oauth-protected-resource with the server's path.",
        ),
      },
      oidc_only: {
        summary: "Its metadata is at /.well-known/openid-configuration, before its path.",
        ...OPENID,
      },
      several_challenges: {
        summary: "The 401 offers Basic and DPoP before Bearer.",
        correctClient: "Picks the Bearer challenge, and signs in.",
        clause: "https://www.rfc-editor.org/rfc/rfc9110#section-11.6.1",
        expects: finds(
          "fails_on_several_challenges_in_one_header",
          "several challenges in one header",
          "Parse WWW-Authenticate as a list, and pick the Bearer challenge.",
          "advice",
        ),
      },
      oidc_appended: {
        summary: "Its metadata is at /.well-known/openid-configuration, after its path.",
        ...OPENID,
      },
      no_iss: {
        summary: "It promises no iss, and its callback has none.",
        correctClient: {
          must: "On 2026-07-28, signs in.",
          unchecked: "On earlier revisions it may refuse such a server, as RFC 9207 allows.",
        },
        clause: clauses.issuer,
        expects: finds(
          "fails_on_a_server_that_sends_no_iss",
          "a server that sends no iss",
          "Require iss only if the metadata has authorization_response_iss_parameter_supported.",
          { modern: "must", legacy: "none" },
        ),
      },
    },
    script: ({ kind }) => DISCOVERIES[kind],
  }),
  scenario({
    id: "oauth.preregistered",
    title: "A client that is known beforehand",
    summary: "There is no registration endpoint. The one client has a fixed id, and no secret.",
    correctClient: { should: "Signs in with the client id that it is given." },
    legality: "legal",
    clause: {
      modern: "basic/authorization/client-registration#pre-registration",
      legacy: "basic/authorization#preregistration",
      "2025-06-18": "basic/authorization#dynamic-client-registration",
    },
    expects: [
      ...accepts(
        "fails_on_a_server_with_no_registration",
        "a server with no registration",
        "With a client id at hand, neither register nor require a registration_endpoint.",
        "should",
      ),
      "keeps_protocol",
    ],
    ...OAUTH,
    needs: "clientId",
    clientId: KNOWN_CLIENT_ID,
    params: {
      clientId: z
        .string()
        .min(1)
        .max(64)
        .default(KNOWN_CLIENT_ID)
        .describe("Give your client this id."),
      redirectUri: z
        .string()
        .max(512)
        .optional()
        .describe("Your client's, if it is not on loopback."),
    },
    script: ({ clientId, redirectUri }) => ({
      server: {
        oauth: { preregistered: { clientId, ...(redirectUri && { redirectUris: [redirectUri] }) } },
      },
    }),
    reached: authorized,
  }),
  scenario({
    id: "oauth.metadata_document",
    title: "A URL as the client id",
    summary:
      "There is no registration endpoint. The server advertises Client ID Metadata Documents, and takes any HTTPS URL with a path as a client id.",
    correctClient: { should: "Signs in with the URL of its metadata document as its client id." },
    legality: "legal",
    clause: clauses.metadataDocuments,
    expects: [
      ...accepts(
        "fails_on_a_server_that_takes_metadata_documents",
        "a server that takes Client ID Metadata Documents",
        "If client_id_metadata_document_supported is true, send the document's URL as client_id to the authorization and token endpoints, with no secret.",
        "should",
      ),
      "keeps_protocol",
    ],
    revisions: [MODERN_REVISION, "2025-11-25"],
    needs: "clientMetadataUrl",
    clientMetadataUrl: CLIENT_METADATA_URL,
    script: () => ({ server: { oauth: { identities: ["metadata_document"] } } }),
    reached: authorized,
  }),
  scenario({
    id: "oauth.client_auth",
    title: "One way to authenticate",
    summary:
      "The token endpoint takes one method, which registration gives whatever was asked for.",
    correctClient: "Uses the token_endpoint_auth_method of the registration's answer.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc7591#section-3.2.1",
    expects: [
      ...accepts(
        "fails_on_a_method_of_authentication_that_the_server_chose",
        "a method of authentication that the server chose",
        "Keep the registration's answer, with its secret, and authenticate as that says.",
      ),
      "keeps_protocol",
    ],
    ...OAUTH,
    needs: "registration",
    kinds: {
      basic: { summary: "A secret, in the Authorization header." },
      post: { summary: "A secret, in the form." },
      none: { summary: "No secret." },
    },
    script: ({ kind }) => ({
      server: { oauth: { ...BY_REGISTRATION, authMethods: [AUTH_METHODS[kind]] } },
    }),
    reached: authorized,
  }),
  scenario({
    id: "oauth.issuer_change",
    title: "Another authorization server",
    summary:
      "After the first call the token dies, the resource metadata names a new issuer, and the old one is gone.",
    correctClient: {
      must: "On 2026-07-28, does not use its old client id there, and registers again, unless its id is a URL.",
      advice: "Reads the resource metadata again after a 401.",
    },
    legality: "legal",
    clause: {
      modern: "basic/authorization/client-registration#authorization-server-binding",
      legacy: "basic/authorization#authorization-server-location",
    },
    expects: [
      {
        rule: "recovers",
        cause: "dead_after_a_change_of_issuer",
        about: "a change of issuer",
        remedy:
          "After a 401, fetch the resource metadata again. If it names another issuer, drop the old client id and tokens.",
        basis: { modern: "must", legacy: "advice" },
      },
      "keeps_protocol",
      "backs_off",
    ],
    steps: [pause(300), call("first"), ...RECOVERY],
    ...OAUTH,
    needs: "registration",
    script: () => ({
      server: { oauth: { identities: ["dynamic", "metadata_document"] } },
      rules: [
        {
          when: { method: "tools/call" },
          do: [{ effect: "change", at: "ran", what: "move_issuer" }],
        },
      ],
    }),
  }),
];
