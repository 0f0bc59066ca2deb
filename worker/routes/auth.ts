import { Hono } from "hono";
import * as z from "zod";
import { OWNER_EMAIL, ownerCredential } from "../account/credentials.ts";
import { rateLimited } from "../account/refusals.ts";
import { parseBody, tooLarge } from "../json.ts";
import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import { Sealer } from "../seal.ts";
import { validate } from "../validate.ts";
import { signIn, signOut } from "./cookie.ts";
import { clientAddress, type Edge, type EdgeContext, readBody } from "./edge.ts";
import { requireSameOrigin } from "./origins.ts";

export const tokenSignInSchema = z.strictObject({ token: z.string() });

export async function limitSignIns(c: EdgeContext): Promise<void> {
  const { success } = await c.env.SIGN_IN_LIMITER.limit({ key: clientAddress(c) });
  if (!success) throw rateLimited("30 sign-ins a minute", 60 - new Date().getUTCSeconds());
}

export const auth = new Hono<Edge>()
  .post("/auth/token", async (c) => {
    const body = await readBody(c.req.raw, limits.apiBodyBytes);
    if (body === undefined) throw tooLarge(limits.apiBodyBytes);
    requireSameOrigin(c.req.raw, c.env);
    await limitSignIns(c);
    const { token } = validate(
      tokenSignInSchema,
      parseBody(new TextDecoder().decode(body ?? undefined)),
    );
    if (!ownerCredential(Sealer.of(c.env.SECRET), token.trim(), c.env.OWNER_TOKEN)) {
      const message =
        "That is not the owner's token. Use the deployment's OWNER_TOKEN, or the link that a local server prints as it starts.";
      throw new Problem(401, "bad_token", message);
    }
    await signIn(c, OWNER_EMAIL);
    return c.json({ email: OWNER_EMAIL });
  })
  .post("/auth/logout", (c) => {
    requireSameOrigin(c.req.raw, c.env);
    signOut(c);
    return c.body(null, 204);
  });
