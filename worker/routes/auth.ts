import { Hono } from "hono";
import * as z from "zod";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import { validate } from "../../core/validate.ts";
import { OWNER_EMAIL, ownerCredential } from "../account/credentials.ts";
import { rateLimited } from "../account/refusals.ts";
import { parseBody, tooLarge } from "../request-body.ts";
import { Sealer } from "../seal.ts";
import type { RouteSpec } from "./api/route.ts";
import { signIn, signOut } from "./cookie.ts";
import { clientAddress, type Edge, type EdgeContext, readBody } from "./edge.ts";
import { requireSameOrigin } from "./origins.ts";
import { begin, FAILURES, failed, finish } from "./providers/flow.ts";
import { providers } from "./providers/index.ts";
import type { Provider } from "./providers/provider.ts";

interface AuthRoute extends RouteSpec {
  handle(c: EdgeContext): Response | Promise<Response>;
}

const tokenSignInSchema = z.strictObject({ token: z.string() });

export const authRoutes: AuthRoute[] = [
  ...providers.flatMap(providerRoutes),
  {
    method: "POST",
    path: "/auth/token",
    summary: "Sign in with the owner's token, and get the cookie",
    body: tokenSignInSchema,
    response: z.object({ email: z.literal(OWNER_EMAIL) }),
    handle: signInAsOwner,
  },
  {
    method: "POST",
    path: "/auth/logout",
    summary: "Sign out: the cookie, and any copy of it, stops working",
    async handle(c) {
      requireSameOrigin(c.req.raw, c.env);
      await signOut(c);
      return c.body(null, 204);
    },
  },
];

export const auth = new Hono<Edge>();
for (const { method, path, handle } of authRoutes) auth.on(method, path, handle);

function providerRoutes(provider: Provider): AuthRoute[] {
  // A browser is navigating here, so even a refusal is a redirect.
  const redirect = (step: typeof begin | typeof finish) => async (c: EdgeContext) =>
    c.redirect((await withinLimit(c)) ? await step(c, provider) : failed("rate_limited"));
  return [
    {
      method: "GET",
      path: `/auth/${provider.name}`,
      summary: `Send a browser to ${provider.title}, to sign in`,
      status: 302,
      handle: redirect(begin),
    },
    {
      method: "GET",
      path: `/auth/${provider.name}/callback`,
      summary: `Where ${provider.title} sends it back. Leads to / with the cookie, or to /#signin-error= and one of ${FAILURES.join(", ")}`,
      query: z.object({ state: z.string(), code: z.string(), error: z.string() }).partial(),
      status: 302,
      handle: redirect(finish),
    },
  ];
}

async function signInAsOwner(c: EdgeContext): Promise<Response> {
  const body = await readBody(c.req.raw, limits.apiBodyBytes);
  if (body === undefined) throw tooLarge(limits.apiBodyBytes);
  requireSameOrigin(c.req.raw, c.env);
  if (!(await withinLimit(c)))
    throw rateLimited("30 sign-ins a minute", 60 - new Date().getUTCSeconds());
  const text = new TextDecoder().decode(body ?? undefined);
  const { token } = validate(tokenSignInSchema, parseBody(text));
  if (!ownerCredential(Sealer.of(c.env.SECRET), token.trim(), c.env.OWNER_TOKEN)) {
    const message =
      "That is not the owner's token. Use the deployment's OWNER_TOKEN, or the link that a local server prints as it starts.";
    throw new Problem(401, "bad_token", message);
  }
  await signIn(c, OWNER_EMAIL);
  return c.json({ email: OWNER_EMAIL });
}

async function withinLimit(c: EdgeContext): Promise<boolean> {
  const { success } = await c.env.SIGN_IN_LIMITER.limit({ key: clientAddress(c.req.raw) });
  return success;
}
