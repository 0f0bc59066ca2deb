import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { DAY_MS } from "../../core/limits.ts";
import { accountId, type Credential, issue, unseal } from "../account/credentials.ts";
import { Sealer } from "../seal.ts";
import { accountStub, type EdgeContext } from "./edge.ts";
import { ownOrigin } from "./origins.ts";

const NAME = "misfire";
const LIFETIME_MS = 30 * DAY_MS;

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
  const sealer = Sealer.of(c.env.SECRET);
  const id = accountId(sealer, email);
  const generation = await accountStub(c.env, id).signIn(id, email.toLowerCase());
  const value = issue(sealer, "cookie", id, generation, Date.now() + LIFETIME_MS);
  for (const name of namesAt(c).reverse())
    setCookie(c, name, value, { ...cookieOptions(c), maxAge: LIFETIME_MS / 1000 });
}

export function signOut(c: EdgeContext): void {
  for (const name of namesAt(c).reverse()) deleteCookie(c, name, cookieOptions(c));
}

export const cookieCredential = (c: EdgeContext): Credential | undefined =>
  unseal(
    Sealer.of(c.env.SECRET),
    namesAt(c)
      .map((name) => getCookie(c, name))
      .find(Boolean) ?? "",
    ["cookie"],
  );
