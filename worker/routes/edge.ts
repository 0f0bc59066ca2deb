import type { Context } from "hono";
import { type Credential, ownerCredential, unseal } from "../account/credentials.ts";
import type { AccountObject } from "../account-object.ts";
import type { Env } from "../env.ts";
import { type Envelope, envelopeUrl } from "../exchange/envelope.ts";
import { bearerOf } from "../protocol/bearer.ts";
import { Sealer } from "../seal.ts";

/** What the Worker's routes share, outside the Durable Object. */

export interface EdgeEnv extends Env {
  ACCOUNTS: DurableObjectNamespace<AccountObject>;
}

export type Edge = { Bindings: EdgeEnv };
export type EdgeContext = Context<Edge>;

export function accountStub(env: EdgeEnv, accountId: string) {
  const accounts = env.JURISDICTION ? env.ACCOUNTS.jurisdiction(env.JURISDICTION) : env.ACCOUNTS;
  return accounts.getByName(accountId);
}

/** Hands a request to its account's Durable Object. */
export async function forward(
  { method, headers, signal }: Request,
  env: EdgeEnv,
  envelope: Envelope,
  body: BodyInit | null,
) {
  const response = await accountStub(env, envelope.credential.account).fetch(
    envelopeUrl(envelope),
    {
      method,
      headers,
      body,
      signal,
      redirect: "manual",
    },
  );
  // A copy, since the headers of a fetched response cannot be changed. The body is not read.
  return new Response(response.body, response);
}

export function bearerCredential(
  { headers }: Request,
  env: Env,
  kinds: ("token" | "api")[],
): Credential | undefined {
  const bearer = bearerOf(headers);
  if (bearer === undefined) return undefined;
  const sealer = Sealer.of(env.SECRET);
  return ownerCredential(sealer, bearer, env.OWNER_TOKEN) ?? unseal(sealer, bearer, kinds);
}

export const clientAddress = ({ headers }: Request) => headers.get("cf-connecting-ip") ?? "local";

/** An oversized body is read this far and dropped: a client that is still sending may miss a refusal. */
const DRAIN_FACTOR = 16;

const declaredLength = ({ headers }: Request) =>
  Number(headers.get("content-length") ?? Number.NaN);

/** As `readBody`, but a POST that declares a length within the limit is passed on unread. */
export const boundedBody = (request: Request, maxBytes: number) =>
  request.method === "POST" && declaredLength(request) <= maxBytes
    ? request.body
    : readBody(request, maxBytes);

/** The request's body: null if it has none, undefined if it is longer than `maxBytes`. */
export async function readBody(
  request: Request,
  maxBytes: number,
): Promise<Uint8Array | null | undefined> {
  if (!request.body || request.method === "GET" || request.method === "HEAD") return null;
  const declared = declaredLength(request);
  if (declared <= maxBytes) return request.bytes();
  if (declared > maxBytes * DRAIN_FACTOR) return undefined;

  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of request.body) {
    length += chunk.length;
    if (length > maxBytes * DRAIN_FACTOR) break;
    if (length <= maxBytes) chunks.push(chunk);
  }
  return length > maxBytes ? undefined : new Uint8Array(await new Blob(chunks).arrayBuffer());
}
