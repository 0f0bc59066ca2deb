import * as z from "zod";
import { show } from "../validate.ts";

/** A scope token, as RFC 6749 section 3.3 spells it. */
const scope = z.string().regex(/^[!#-[\]-~]{1,64}$/, {
  error: ({ input }) =>
    `Got ${show(input)}. Give a scope such as "mcp:write", with no space or quote.`,
});

export const oauthSetupSchema = z
  .strictObject({
    scopes: z.array(scope).min(1).max(10).default(["mcp"]).describe("What every request needs."),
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
  })
  .describe("Puts an OAuth 2.1 authorization server in front of the run's key URL.");

export type OAuthSetup = z.output<typeof oauthSetupSchema>;
