import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import { allows, type OAuthSetup } from "../script/oauth-setup.ts";
import { GRANT_TYPES } from "./clients.ts";

/** The documents by which a run's authorization server is found. */

const METADATA_AT = {
  oauth: "oauth/server_metadata",
  openid: "oauth/openid_metadata",
  openid_appended: "oauth/openid_appended_metadata",
} as const satisfies Record<OAuthSetup["metadataAt"], OAuthEndpoint>;

/** Whether a server that is set up so has this endpoint at all. */
export function offers(setup: OAuthSetup, endpoint: OAuthEndpoint): boolean {
  if (endpoint === "oauth/register") return allows(setup, "dynamic");
  const places: OAuthEndpoint[] = Object.values(METADATA_AT);
  return !places.includes(endpoint) || endpoint === METADATA_AT[setup.metadataAt];
}

const scopesOf = ({ scopes }: OAuthSetup) => scopes.length > 0 && { scopes_supported: scopes };

export const resourceMetadata = (setup: OAuthSetup, resource: string, issuer: string) => ({
  resource,
  resource_name: "Misfire",
  authorization_servers: [issuer],
  ...scopesOf(setup),
  bearer_methods_supported: ["header"],
});

export const serverMetadata = (setup: OAuthSetup, issuer: string) => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  ...(offers(setup, "oauth/register") && { registration_endpoint: `${issuer}/register` }),
  ...(allows(setup, "metadata_document") && { client_id_metadata_document_supported: true }),
  ...scopesOf(setup),
  response_types_supported: ["code"],
  response_modes_supported: ["query"],
  grant_types_supported: GRANT_TYPES,
  token_endpoint_auth_methods_supported: setup.authMethods,
  code_challenge_methods_supported: ["S256"],
  authorization_response_iss_parameter_supported: true,
  // OpenID's document requires these. No ID token is ever issued, so nothing needs the keys.
  ...(setup.metadataAt !== "oauth" && {
    jwks_uri: `${issuer}/jwks`,
    subject_types_supported: ["public"],
    id_token_signing_alg_values_supported: ["RS256"],
  }),
});
