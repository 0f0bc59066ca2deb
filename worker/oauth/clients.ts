import * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { KNOWN_CLIENT_ID } from "../../core/oauth-identities.ts";
import { Problem } from "../../core/problem.ts";
import { isLoopback } from "../protocol/loopback.ts";
import { AUTH_METHODS, isRedirectUri } from "../protocol/oauth-clients.ts";
import { allows, type OAuthSetup } from "../script/oauth-setup.ts";
import { randomId, type Sealer, sameSecret } from "../seal.ts";
import type { Store } from "../store.ts";
import { OAuthError, optional } from "./request.ts";

export const GRANT_TYPES = ["authorization_code", "refresh_token"];

const metadataSchema = z.object({
  redirect_uris: z.array(z.string().max(512)).min(1).max(10),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).default("none"),
  grant_types: z
    .array(z.string())
    .refine((types) => types.includes("authorization_code"))
    .optional(),
  response_types: z
    .array(z.string())
    .refine((types) => types.includes("code"))
    .optional(),
  client_name: z.string().max(256).optional(),
});

const REMEDIES: Record<string, string> = {
  redirect_uris: "Send JSON whose redirect_uris has 1 to 10 URIs, of up to 512 characters each.",
  token_endpoint_auth_method: `token_endpoint_auth_method must be one of ${AUTH_METHODS.join(", ")}.`,
  grant_types: "grant_types must include authorization_code.",
  response_types: "response_types must include code.",
  client_name: "client_name must be a string of up to 256 characters.",
};

export interface Client {
  id: string;
  name: string | undefined;
  redirectUris: string[];
  confidential: boolean;
  /** A script cannot know where on loopback a client of its own will listen. */
  anyLoopback?: boolean;
  /** Nobody has told the run its redirect URIs. The consent page guards those off loopback. */
  anyRedirect?: boolean;
}

/** A run's registered clients (RFC 7591). A secret is derived from the id, and never stored. */
export class Clients {
  constructor(
    private readonly store: Store<Client>,
    private readonly sealer: Sealer,
    private readonly setup: OAuthSetup,
  ) {}

  register(params: JsonObject): JsonObject {
    const parsed = metadataSchema.safeParse(params);
    if (!parsed.success) {
      const field = String(parsed.error.issues[0]?.path[0]);
      const code = field === "redirect_uris" ? "invalid_redirect_uri" : "invalid_client_metadata";
      throw new OAuthError(code, REMEDIES[field] ?? "The metadata is not valid.");
    }
    const { redirect_uris, token_endpoint_auth_method: asked, client_name } = parsed.data;
    const { authMethods } = this.setup;
    const token_endpoint_auth_method = authMethods.includes(asked) ? asked : authMethods[0];
    if (!redirect_uris.every(isRedirectUri)) {
      const remedy =
        "A redirect URI is https, http on loopback or a private scheme, with no fragment or user.";
      throw new OAuthError("invalid_redirect_uri", remedy);
    }
    if (this.store.list().length >= limits.oauthClients) {
      throw new Problem(
        429,
        "too_many_clients",
        `A run registers ${limits.oauthClients} clients. Start a new run.`,
      );
    }

    const confidential = token_endpoint_auth_method !== "none";
    const client = {
      id: `client-${randomId(10)}`,
      name: client_name,
      redirectUris: redirect_uris,
      confidential,
    };
    this.store.put(client.id, client);
    return {
      ...parsed.data,
      token_endpoint_auth_method,
      client_id: client.id,
      client_id_issued_at: Math.floor(Date.now() / 1000),
      ...(confidential && { client_secret: this.#secretOf(client), client_secret_expires_at: 0 }),
      grant_types: GRANT_TYPES,
      response_types: ["code"],
    };
  }

  find(id: string | undefined): Client | undefined {
    if (id === undefined) return undefined;
    const { clientId = KNOWN_CLIENT_ID, redirectUris } = this.setup.preregistered ?? {};
    const unregistered = { id, name: id, redirectUris: [], confidential: false, anyRedirect: true };
    if (id === clientId && allows(this.setup, "preregistered"))
      return redirectUris
        ? { id, name: id, redirectUris, confidential: false, anyLoopback: true }
        : unregistered;
    // The Worker fetches no URL that it is given, so the document is taken on trust.
    if (isMetadataUrl(id) && allows(this.setup, "metadata_document")) return unregistered;
    return this.store.get(id.slice(0, 64));
  }

  /** The client of a token request. A secret may come as Basic credentials or in the form. */
  authenticate(params: JsonObject, headers: Headers): Client {
    const basic = basicCredentials(headers);
    const client = this.find(basic?.id ?? optional(params, "client_id"));
    const secret = basic?.secret ?? optional(params, "client_secret") ?? "";
    const { authMethods } = this.setup;
    const isOffered = authMethods.includes(basic ? "client_secret_basic" : "client_secret_post");
    if (
      client &&
      (!client.confidential || (isOffered && sameSecret(secret, this.#secretOf(client))))
    )
      return client;
    const cause = client
      ? `The client's secret is missing, wrong, or not sent by ${authMethods.join(" or ")}.`
      : "This client is not registered with this run. Register again.";
    throw new OAuthError("invalid_client", cause, 401, {
      "www-authenticate": 'Basic realm="Misfire"',
    });
  }

  #secretOf({ id }: Client) {
    return this.sealer.digest("client secret", id);
  }
}

/** A Client ID Metadata Document is at an https URL with a path, and no dot segment, user or fragment. */
function isMetadataUrl(id: string): boolean {
  const url = URL.parse(id);
  if (url?.protocol !== "https:" || url.pathname === "/" || id.length > 512) return false;
  return isRedirectUri(id) && !/\/\.\.?([/?]|$)/.test(id);
}

export function isLoopbackUri(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && isLoopback(url.hostname);
}

/** Exactly as registered, except that a native client may take any port on loopback (RFC 8252). */
export function isRegistered(
  { redirectUris, anyLoopback, anyRedirect }: Omit<Client, "id" | "name" | "confidential">,
  uri: string,
): boolean {
  const isFree = anyRedirect || (anyLoopback && isLoopbackUri(uri));
  if (isFree && isRedirectUri(uri) && uri.length <= 512) return true;
  const portless = (text: string) => text.replace(/^(https?:\/\/[^/?]+?):\d+(?=[/?]|$)/, "$1");
  return redirectUris.some(
    (known) => known === uri || (isLoopbackUri(uri) && portless(known) === portless(uri)),
  );
}

export function basicCredentials(headers: Headers) {
  const encoded = /^basic\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (encoded === undefined) return undefined;
  try {
    const [id = "", secret = ""] = atob(encoded).split(":").map(decodeURIComponent);
    return { id, secret };
  } catch {
    return { id: "", secret: "" };
  }
}
