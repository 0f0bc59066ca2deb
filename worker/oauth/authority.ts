import { asObject, type JsonObject } from "../../core/json.ts";
import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import { type Answer, jsonAnswer } from "../protocol/answer.ts";
import { bearerOf } from "../protocol/bearer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { OAuthSetup } from "../script/oauth-setup.ts";
import { issuerUrl, resourceMetadataUrl } from "../script/template.ts";
import type { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";
import { type Client, Clients, GRANT_TYPES, isRegistered } from "./clients.ts";
import { type Authorization, Grants } from "./grants.ts";
import { offers, resourceMetadata, serverMetadata } from "./metadata.ts";
import { isForm, OAuthError, optional, required } from "./request.ts";

const METHODS: Record<OAuthEndpoint, string[]> = {
  "oauth/resource_metadata": ["GET"],
  "oauth/server_metadata": ["GET"],
  "oauth/openid_metadata": ["GET"],
  "oauth/openid_appended_metadata": ["GET"],
  "oauth/register": ["POST"],
  "oauth/authorize": ["GET", "POST"],
  "oauth/token": ["POST"],
};

/** Every grant has a refresh token, so this scope is taken and means nothing. */
const OFFLINE = "offline_access";

interface Parts {
  runId: string;
  /** Opens the authorization server, and not the run. */
  issuerKey(): string;
  setup: OAuthSetup;
  store: Store;
  sealer: Sealer;
}

/** A request to the authorization server. */
export interface OAuthRequest {
  endpoint: OAuthEndpoint;
  incoming: Incoming;
  /** The run's URL, which is the resource that tokens are for. */
  url: string;
  authorized(): void;
}

/** What an MCP request's token is good for, and what it lacks if the request is to be turned away. */
interface Admission {
  scopes?: string[];
  lacks?: "missing" | "expired" | "scope";
}

/** A run's correct OAuth 2.1 authorization server. It fetches nothing, and signs nobody in. */
export class Authority {
  readonly grants: Grants;
  readonly #moves: Store<number>;

  constructor(private readonly parts: Parts) {
    const { store, sealer, runId, setup } = parts;
    this.grants = new Grants(store, sealer, runId, setup);
    this.#moves = store.within("moves");
  }

  /** How often the run has gone over to another issuer. */
  get moves(): number {
    return this.#moves.get("") ?? 0;
  }

  /** The old issuer is gone, and its clients and tokens with it. */
  move(): void {
    this.#moves.put("", this.moves + 1);
    this.forgetClients();
    this.grants.expireAccessTokens();
  }

  /** Those that registered have to do so again. */
  forgetClients(): void {
    this.parts.store.within("client").clear();
  }

  get #clients(): Clients {
    const { store, sealer, setup } = this.parts;
    return new Clients(store.within("client"), sealer, setup);
  }

  admit({ headers }: Incoming): Admission {
    const token = bearerOf(headers);
    if (token === undefined) return { lacks: "missing" };
    const scopes = this.grants.scopesOf(token);
    if (!scopes) return { lacks: "expired" };
    const suffice = this.parts.setup.scopes.every(
      (scope) => scope === OFFLINE || scopes.includes(scope),
    );
    return suffice ? { scopes } : { scopes, lacks: "scope" };
  }

  /** The 401 or 403 that an MCP request is due, if any (RFC 6750, RFC 9728). */
  challenge(incoming: Incoming, url: string): Answer | undefined {
    const { lacks } = this.admit(incoming);
    if (!lacks) return undefined;

    const scope = this.parts.setup.scopes.join(" ");
    const how = `resource_metadata="${resourceMetadataUrl(url)}"${scope && `, scope="${scope}"`}`;
    // A request that tried no token is told how to get one, and is given no error code.
    if (lacks === "missing")
      return { status: 401, headers: { "www-authenticate": `Bearer ${how}` } };
    const [code, cause, status] =
      lacks === "scope"
        ? ["insufficient_scope", "The access token lacks a scope.", 403]
        : ["invalid_token", "The access token has expired, or is not this run's.", 401];
    return new OAuthError(code, cause, status, {
      "www-authenticate": `Bearer error="${code}", ${how}`,
    }).answer;
  }

  answer(request: OAuthRequest): Answer {
    const { endpoint, incoming, url } = request;
    const params = asObject(incoming.body);
    const { setup, issuerKey } = this.parts;
    const issuer = issuerUrl(url, issuerKey());
    try {
      if (!offers(setup, endpoint))
        throw new OAuthError("invalid_request", "This server has no such endpoint.", 404);
      if (!METHODS[endpoint].includes(incoming.httpMethod)) {
        const allow = METHODS[endpoint].join(", ");
        throw new OAuthError("invalid_request", `This endpoint takes ${allow}.`, 405, { allow });
      }
      switch (endpoint) {
        case "oauth/resource_metadata":
          return jsonAnswer(200, resourceMetadata(setup, url, issuer));
        case "oauth/server_metadata":
        case "oauth/openid_metadata":
        case "oauth/openid_appended_metadata":
          return jsonAnswer(200, serverMetadata(setup, issuer));
        case "oauth/register":
          return jsonAnswer(201, this.#clients.register(params));
        case "oauth/authorize":
          return this.#authorize(request, params, issuer);
        case "oauth/token":
          return jsonAnswer(200, this.#token(request, params));
      }
    } catch (error) {
      if (error instanceof OAuthError) return error.answer;
      throw error;
    }
  }

  /** Where an authorization request's answer may be sent. Without that, it is sent nowhere. */
  destination(params: JsonObject): { client: Client; redirectUri: string } {
    const client = this.#clients.find(required(params, "client_id"));
    if (!client)
      throw new OAuthError(
        "invalid_client",
        "This client is not registered with this run. Register again.",
      );
    const [only, ...others] = client.redirectUris;
    const redirectUri =
      only && others.length === 0
        ? (optional(params, "redirect_uri") ?? only)
        : required(params, "redirect_uri");
    if (isRegistered(client, redirectUri)) return { client, redirectUri };
    throw new OAuthError("invalid_request", "redirect_uri is not one that this client registered.");
  }

  #authorize(request: OAuthRequest, params: JsonObject, iss: string): Answer {
    const { client, redirectUri } = this.destination(params);
    const state = typeof params.state === "string" ? { state: params.state } : {};
    const callBack = (fields: JsonObject): Answer => ({
      status: request.incoming.httpMethod === "POST" ? 303 : 302,
      headers: {},
      body: { json: { ...fields, ...state, iss } },
      callback: redirectUri,
    });
    try {
      const code = this.grants.issueCode({
        clientId: client.id,
        redirectUri,
        ...this.#terms(params, request.url),
      });
      request.authorized();
      return callBack({ code });
    } catch (error) {
      if (error instanceof OAuthError) return callBack(error.fields);
      throw error;
    }
  }

  #terms(params: JsonObject, url: string): Pick<Authorization, "challenge" | "scopes"> {
    if (params.decision === "deny") throw new OAuthError("access_denied", "The person said no.");
    if (required(params, "response_type") !== "code") {
      throw new OAuthError("unsupported_response_type", "response_type must be code.");
    }
    const challenge = required(params, "code_challenge");
    if (optional(params, "code_challenge_method") !== "S256" || !/^[\w-]{43}$/.test(challenge)) {
      throw new OAuthError(
        "invalid_request",
        "Send a code_challenge made with code_challenge_method S256.",
      );
    }
    checkResource(params, url);
    const { scopes: basic, extraScopes } = this.parts.setup;
    const scopes = scopesIn(params) ?? basic;
    if (scopes.every((scope) => basic.includes(scope) || extraScopes.includes(scope)))
      return { challenge, scopes };
    throw new OAuthError(
      "invalid_scope",
      `Ask for the scopes in the challenge: ${basic.join(" ") || "none"}.`,
    );
  }

  #token({ incoming, url }: OAuthRequest, params: JsonObject) {
    if (!isForm(incoming.headers)) {
      throw new OAuthError(
        "invalid_request",
        "Send the parameters as application/x-www-form-urlencoded.",
      );
    }
    const grantType = required(params, "grant_type");
    if (!GRANT_TYPES.includes(grantType)) {
      throw new OAuthError(
        "unsupported_grant_type",
        `grant_type must be ${GRANT_TYPES.join(" or ")}.`,
      );
    }
    const client = this.#clients.authenticate(params, incoming.headers);
    checkResource(params, url);
    if (grantType === "refresh_token")
      return this.grants.refresh(client, required(params, "refresh_token"), scopesIn(params));
    return this.grants.redeem(
      client,
      required(params, "code"),
      required(params, "code_verifier"),
      optional(params, "redirect_uri"),
    );
  }
}

function scopesIn(params: JsonObject): string[] | undefined {
  const asked = optional(params, "scope")?.split(" ") ?? [];
  const scopes = new Set(asked.filter((scope) => scope !== "" && scope !== OFFLINE));
  return scopes.size > 0 ? [...scopes] : undefined;
}

/** RFC 8707. Only the run can be meant, so a request that names no resource gets the run. */
function checkResource(params: JsonObject, url: string) {
  const resource = optional(params, "resource");
  if (resource === undefined || URL.parse(resource)?.href.replace(/\/$/, "") === url) return;
  throw new OAuthError(
    "invalid_target",
    "resource must be the run's MCP URL, as its resource metadata gives it.",
  );
}
