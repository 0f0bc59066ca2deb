/** The names that the OAuth endpoints have in rules and in the record. */
export type OAuthEndpoint =
  | "oauth/resource_metadata"
  | "oauth/server_metadata"
  | "oauth/openid_metadata"
  | "oauth/openid_appended_metadata"
  | "oauth/register"
  | "oauth/authorize"
  | "oauth/token";
