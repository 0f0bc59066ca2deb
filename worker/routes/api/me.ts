import * as z from "zod";
import { type Caller, route } from "./route.ts";
import { meSchema } from "./schemas.ts";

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
      response: meSchema,
    },
    (caller) => {
      caller.account.replaceTokens();
      return describe(caller);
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
