import type { OAuth2Tokens } from "arctic";
import type { Env } from "../../env.ts";

/** Somewhere to sign in, by the authorization code flow with PKCE. */
export interface Provider {
  name: "google" | "github";
  title: string;
  authorizationEndpoint: string;
  tokenEndpoint: string;
  /** The least that shows an address. */
  scopes: string[];
  /** The deployment's OAuth app there. */
  app(env: Env): { id: string | undefined; secret: string | undefined };
  /** The person's addresses that the provider has verified, the main one first. */
  verifiedEmails(tokens: OAuth2Tokens, clientId: string): Verified[] | Promise<Verified[]>;
}

export interface Verified {
  email: string;
  /** The provider knows that it is not an account of its domain's, which so cannot let it in. */
  outsideDomain?: boolean;
}
