import * as z from "zod";
import { IDENTITIES } from "../../core/oauth-identities.ts";
import { show } from "../../core/validate.ts";
import { AUTH_METHODS, isRedirectUri } from "../protocol/oauth-clients.ts";

/** A scope token, as RFC 6749 section 3.3 spells it. */
const scope = z.string().regex(/^[!#-[\]-~]{1,64}$/, {
  error: ({ input }) =>
    `Got ${show(input)}. Give a scope such as "mcp:write", with no space or quote.`,
});

export const oauthSetupSchema = z
  .strictObject({
    scopes: z.array(scope).max(10).default(["mcp"]).describe("What every request needs."),
    extraScopes: z
      .array(scope)
      .max(10)
      .default([])
      .describe("Granted on request, but not advertised: a rule can demand them."),
    accessTokenSeconds: z.int().min(1).max(86_400).default(3600),
    refreshGraceSeconds: z
      .int()
      .min(0)
      .max(3600)
      .default(30)
      .describe("How long a spent refresh token still works. Later, its reuse revokes the grant."),
    rotatesRefreshTokens: z
      .boolean()
      .default(true)
      .describe("If not, a refresh gives no refresh token, and the first one stays good."),
    metadataAt: z
      .enum(["oauth", "openid", "openid_appended"])
      .default("oauth")
      .describe("Which of the three well-known URLs has the server's metadata."),
    authMethods: z
      .array(z.enum(AUTH_METHODS))
      .min(1)
      .default([...AUTH_METHODS])
      .describe("How clients may authenticate. One that registers for another gets the first."),
    identities: z
      .array(z.enum(IDENTITIES))
      .min(1)
      .optional()
      .describe(
        "How a client may get its id. By default in each way, or as `preregistered` alone.",
      ),
    preregistered: z
      .strictObject({
        clientId: z.string().regex(/^[!-~]{1,64}$/, {
          error: ({ input }) =>
            `Got ${show(input)}. Give 1 to 64 characters of ASCII, with no space.`,
        }),
        redirectUris: z
          .array(
            z.string().max(512).refine(isRedirectUri, {
              error: "Give an https URI or one of a private scheme, with no fragment or user.",
            }),
          )
          .max(10)
          .default([])
          .describe("Beside any on loopback."),
      })
      .optional()
      .describe(
        "The client that is known beforehand, in place of misfire-client. It has no secret.",
      ),
  })
  .describe("Puts an OAuth 2.1 authorization server in front of the run's key URL.");

export type OAuthSetup = z.output<typeof oauthSetupSchema>;

/** Whether a client may get its id in this way. */
export const allows = (
  { identities, preregistered }: Pick<OAuthSetup, "identities" | "preregistered">,
  identity: (typeof IDENTITIES)[number],
): boolean => identities?.includes(identity) ?? (!preregistered || identity === "preregistered");
