import { type Sealer, sameSecret } from "../seal.ts";

/**
 * What a token, key or cookie claims. The Worker checks its seal without touching storage; the
 * account then checks that `stamp` is still its own. Replacing the tokens changes the stamp of
 * the first three kinds, and erasure changes every stamp.
 */
export type Credential =
  | { kind: "owner"; account: string }
  | { kind: "token" | "api" | "link"; account: string; stamp: string }
  | CookieCredential
  | { kind: "run" | "page"; account: string; stamp: string; run: string; page?: number }
  /** `moves` tells the issuers of one run apart. */
  | { kind: "issuer"; account: string; stamp: string; run: string; moves: number };

/** Its expiry time also identifies the sign-in: see `SignIns`. */
export type CookieCredential = {
  kind: "cookie";
  account: string;
  stamp: string;
  expiresAt: number;
};

type SealedKind = Exclude<Credential["kind"], "owner">;

export const OWNER_EMAIL = "owner";

const PREFIXES: Record<SealedKind, string> = {
  token: "mft",
  api: "mfa",
  link: "mfl",
  cookie: "mfc",
  run: "mfr",
  issuer: "mfi",
  page: "mfp",
};

/** A keyed hash, so that a credential does not give away the address. */
export const accountId = (sealer: Sealer, email: string) =>
  sealer.digest("account", email.toLowerCase(), 20);

/** `rest` is the run and the page, or a cookie's expiry. */
export const issue = (
  sealer: Sealer,
  kind: SealedKind,
  account: string,
  stamp: string,
  ...rest: (string | number)[]
) => sealer.seal(PREFIXES[kind], [account, stamp, ...rest]);

/** The credential in `text`, if it is one of `kinds` and its seal is sound. */
export function unseal(
  sealer: Sealer,
  text: string,
  kinds: readonly SealedKind[],
): Credential | undefined {
  const kind = kinds.find((kind) => text.startsWith(PREFIXES[kind]));
  const fields = kind && sealer.unseal(PREFIXES[kind], text);
  if (!kind || !fields) return undefined;
  const [account = "", stamp = "", detail = "", page] = fields;
  if (kind === "run") return { kind, account, stamp, run: detail };
  if (kind === "issuer") return { kind, account, stamp, run: detail, moves: Number(page ?? 0) };
  if (kind === "page") return { kind, account, stamp, run: detail, page: Number(page) };
  if (kind !== "cookie") return { kind, account, stamp };
  const expiresAt = Number(detail);
  return expiresAt < Date.now() ? undefined : { kind, account, stamp, expiresAt };
}

export function ownerCredential(
  sealer: Sealer,
  text: string,
  ownerToken: string | undefined,
): Credential | undefined {
  if (!ownerToken || !sameSecret(text, ownerToken.trim())) return undefined;
  return { kind: "owner", account: accountId(sealer, OWNER_EMAIL) };
}
