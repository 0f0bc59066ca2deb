import * as z from "zod";
import { type Caller, route } from "./route.ts";
import { meSchema } from "./schemas.ts";

/** In this header the account hands a cookie's value to the gate, which sets the cookie. */
export const NEW_COOKIE = "misfire-new-cookie";

export const meRoutes = [
  route(
    {
      method: "GET",
      path: "/api/me",
      summary: "The account and its credentials",
      response: meSchema,
    },
    describe,
  ),
  route(
    {
      method: "POST",
      path: "/api/me/token",
      summary: "Replace both tokens and the link",
      changes: "tokens",
      access: "cookie",
      query: z.strictObject({
        signOutOthers: z
          .stringbool()
          .default(false)
          .describe(
            "Also end every cookie of the account. The answer sets a new one for the caller.",
          ),
      }),
      response: meSchema,
    },
    (caller, { query }) => {
      const { signOutOthers } = query();
      caller.account.replaceTokens();
      if (!signOutOthers) return describe(caller);
      const headers = { [NEW_COOKIE]: caller.account.signOutOthers() };
      return Response.json(describe(caller), { headers });
    },
  ),
  route(
    {
      method: "DELETE",
      path: "/api/me",
      summary: "Erase everything, and sign out",
      access: "cookie",
      body: z.strictObject({ confirm: z.literal("erase everything") }),
    },
    ({ account }, { body }) => {
      body();
      return account.erase();
    },
  ),
];

function describe({ account, origin }: Caller) {
  const { linkKey, ...profile } = account.profile;
  return { ...profile, url: `${origin}/mcp`, link: `${origin}/mcp/${linkKey}` };
}
