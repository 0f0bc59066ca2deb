import { asObject, type JsonObject } from "../json.ts";
import { type Answer, jsonAnswer } from "../protocol/answer.ts";
import { bearerOf } from "../protocol/bearer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { OAuthEndpoint } from "../protocol/oauth-endpoints.ts";
import type { OAuthSetup } from "../script/oauth-setup.ts";
import { resourceMetadataUrl } from "../script/template.ts";
import type { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";
import { AUTH_METHODS, type Client, Clients, GRANT_TYPES, isRegistered } from "./clients.ts";
import { type Authorization, Grants } from "./grants.ts";
import { isForm, OAuthError, optional, required } from "./request.ts";

const METHODS: Record<OAuthEndpoint, string[]> = {
  "oauth/resource_metadata": ["GET"],
  "oauth/server_metadata": ["GET"],
  "oauth/register": ["POST"],
  "oauth/authorize": ["GET", "POST"],
  "oauth/token": ["POST"],
};

interface Parts {
  runId: string;
  /** Opens the authorization server, and not the run. */
  issuerKey: string;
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

/** A run's correct OAuth 2.1 authorization server. It fetches nothing, and signs nobody in. */
export class Authority {
  readonly grants: Grants;
  readonly #clients: Clients;

  constructor(private readonly parts: Parts) {
    const { store, sealer, runId, setup } = parts;
    this.grants = new Grants(store, sealer, runId, setup);
    this.#clients = new Clients(store.within("client"), sealer);
  }

  /** The scopes of an MCP request's access token, or undefined if it has no good one. */
  scopesOf({ headers }: Incoming): string[] | undefined {
    return this.grants.scopesOf(bearerOf(headers) ?? "");
  }

  /** The 401 or 403 that an MCP request is due, if any (RFC 6750, RFC 9728). */
  challenge(incoming: Incoming, url: string): Answer | undefined {
    const needed = this.parts.setup.scopes;
    const scopes = this.scopesOf(incoming);
    if (scopes && needed.every((scope) => scopes.includes(scope))) return undefined;

    const how = `resource_metadata="${resourceMetadataUrl(url)}", scope="${needed.join(" ")}"`;
    // A request that tried no token is told how to get one, and is given no error code.
    if (bearerOf(incoming.headers) === undefined)
      return { status: 401, headers: { "www-authenticate": `Bearer ${how}` } };
    const [code, cause, status] = scopes
      ? ["insufficient_scope", "The access token lacks a scope.", 403]
      : ["invalid_token", "The access token has expired, or is not this run's.", 401];
    return new OAuthError(code, cause, status, {
      "www-authenticate": `Bearer error="${code}", ${how}`,
    }).answer;
  }

  answer(request: OAuthRequest): Answer {
    const { endpoint, incoming, url } = request;
    const params = asObject(incoming.body);
    const issuer = `${new URL(url).origin}/oauth/${this.parts.issuerKey}`;
    try {
      if (!METHODS[endpoint].includes(incoming.httpMethod)) {
        const allow = METHODS[endpoint].join(", ");
        throw new OAuthError("invalid_request", `This endpoint takes ${allow}.`, 405, { allow });
      }
      switch (endpoint) {
        case "oauth/resource_metadata":
          return jsonAnswer(200, this.#resourceMetadata(url, issuer));
        case "oauth/server_metadata":
          return jsonAnswer(200, this.#serverMetadata(issuer));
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

  #resourceMetadata(resource: string, issuer: string) {
    return {
      resource,
      resource_name: "Misfire",
      authorization_servers: [issuer],
      scopes_supported: this.parts.setup.scopes,
      bearer_methods_supported: ["header"],
    };
  }

  #serverMetadata(issuer: string) {
    return {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      scopes_supported: this.parts.setup.scopes,
      response_types_supported: ["code"],
      response_modes_supported: ["query"],
      grant_types_supported: GRANT_TYPES,
      token_endpoint_auth_methods_supported: AUTH_METHODS,
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
    };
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
      `Ask for the scopes in the challenge: ${basic.join(" ")}.`,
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

/** Every grant has a refresh token, so `offline_access` is taken and means nothing. */
function scopesIn(params: JsonObject): string[] | undefined {
  const asked = optional(params, "scope")?.split(" ") ?? [];
  const scopes = new Set(asked.filter((scope) => scope !== "" && scope !== "offline_access"));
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
