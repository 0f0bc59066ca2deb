import { decodeIdToken } from "arctic";
import * as z from "zod";
import type { Provider } from "./provider.ts";

const claimsSchema = z.object({
  iss: z.enum(["https://accounts.google.com", "accounts.google.com"]),
  aud: z.string(),
  exp: z.number(),
  email: z.string().optional(),
  email_verified: z.boolean().optional(),
  hd: z.string().optional(),
});

export const google: Provider = {
  name: "google",
  title: "Google",
  authorizationEndpoint: "https://accounts.google.com/o/oauth2/v2/auth",
  tokenEndpoint: "https://oauth2.googleapis.com/token",
  scopes: ["openid", "email"],
  app: (env) => ({ id: env.GOOGLE_CLIENT_ID, secret: env.GOOGLE_CLIENT_SECRET }),

  verifiedEmails(tokens, clientId) {
    // It came straight from the token endpoint, so TLS stands in for its signature
    // (OpenID Connect Core, 3.1.3.7).
    const { aud, exp, email, email_verified, hd } = claimsSchema.parse(
      decodeIdToken(tokens.idToken()),
    );
    if (aud !== clientId) throw new Error("The ID token is for another app");
    if (exp * 1000 < Date.now()) throw new Error("The ID token has expired");
    if (!email || !email_verified) return [];
    // Anybody who once had mail at a domain can keep a private Google account under that address.
    return [{ email, outsideDomain: !hd && !/@gmail\.com$/i.test(email) }];
  },
};
