import * as z from "zod";
import type { Provider } from "./provider.ts";

const emailsSchema = z.array(
  z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }),
);

/** GitHub's stand-in for a private address. No mail reaches it, so it proves nothing. */
const NO_REPLY = "@users.noreply.github.com";

export const github: Provider = {
  name: "github",
  title: "GitHub",
  authorizationEndpoint: "https://github.com/login/oauth/authorize",
  tokenEndpoint: "https://github.com/login/oauth/access_token",
  scopes: ["user:email"],
  app: (env) => ({ id: env.GITHUB_CLIENT_ID, secret: env.GITHUB_CLIENT_SECRET }),

  async verifiedEmails(tokens) {
    // GitHub refuses a code with status 200, and an error where the token would be.
    if ("error" in tokens.data) throw new Error(`GitHub answered ${tokens.data.error}`);
    const response = await fetch("https://api.github.com/user/emails?per_page=100", {
      headers: {
        accept: "application/vnd.github+json",
        authorization: `Bearer ${tokens.accessToken()}`,
        "user-agent": "Misfire",
      },
    });
    if (!response.ok) throw new Error(`GitHub answered ${response.status} for the addresses`);
    return emailsSchema
      .parse(await response.json())
      .filter(({ email, verified }) => verified && !email.endsWith(NO_REPLY))
      .sort((a, b) => Number(b.primary) - Number(a.primary))
      .map(({ email }) => ({ email }));
  },
};
