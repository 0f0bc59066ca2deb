/** The names that the OAuth endpoints have in rules and in the record. */
export const OAUTH_ENDPOINTS = [
  "oauth/resource_metadata",
  "oauth/server_metadata",
  "oauth/register",
  "oauth/authorize",
  "oauth/token",
] as const;

export type OAuthEndpoint = (typeof OAUTH_ENDPOINTS)[number];
