import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { limits } from "../../core/limits.ts";
import { accountId, type Credential, unseal } from "../account/credentials.ts";
import { Sealer } from "../seal.ts";
import { accountStub, type EdgeContext } from "./edge.ts";
import { ownOrigin } from "./origins.ts";

const NAME = "misfire";

/**
 * A browser sends a host's cookies to all its ports, where local servers would overwrite each
 * other's. So each has one of its own too, which comes first.
 */
function namesAt({ req }: EdgeContext): string[] {
  const { port } = new URL(req.url);
  return port ? [`${NAME}_${port}`, NAME] : [NAME];
}

export const cookieOptions = ({ req, env }: EdgeContext) =>
  ({
    path: "/",
    httpOnly: true,
    sameSite: "Lax",
    secure: ownOrigin(new URL(req.url), env).startsWith("https:"),
  }) as const;

/** Signs a verified address in, and creates its account if it has none. */
export async function signIn(c: EdgeContext, email: string): Promise<void> {
  const id = accountId(Sealer.of(c.env.SECRET), email);
  giveCookie(c, await accountStub(c.env, id).signIn(id, email.toLowerCase()));
}

/** Ends the browser's sign-in on the server, so that a copy of its cookie stops working too. */
export async function signOut(c: EdgeContext): Promise<void> {
  for (const value of new Set(cookieValues(c))) {
    const cookie = credentialIn(c, value);
    if (cookie?.kind === "cookie") await accountStub(c.env, cookie.account).signOut(cookie);
  }
  takeCookie(c);
}

export function giveCookie(c: EdgeContext, value: string): void {
  for (const name of namesAt(c).reverse())
    setCookie(c, name, value, { ...cookieOptions(c), maxAge: limits.signInMs / 1000 });
}

export function takeCookie(c: EdgeContext): void {
  for (const name of namesAt(c).reverse()) deleteCookie(c, name, cookieOptions(c));
}

export const cookieCredential = (c: EdgeContext): Credential | undefined =>
  credentialIn(c, cookieValues(c)[0] ?? "");

const cookieValues = (c: EdgeContext) => namesAt(c).flatMap((name) => getCookie(c, name) || []);

const credentialIn = ({ env }: EdgeContext, value: string) =>
  unseal(Sealer.of(env.SECRET), value, ["cookie"]);
