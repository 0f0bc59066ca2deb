import { asString } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import type { Authority } from "../oauth/authority.ts";
import { basicCredentials, isLoopbackUri, isRegistered } from "../oauth/clients.ts";
import { bearerOf } from "../protocol/bearer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import {
  type Answered,
  type RunView,
  remember,
  speaksModern,
  type Watched,
  type Watcher,
} from "./watcher.ts";

const RESOURCE_SINCE = "2025-06-18";

interface Registration {
  redirectUris: string[];
  authentication: unknown;
  askedToRefresh: boolean;
  /** Which of the run's issuers gave it. */
  moves: number;
}

/** The client's side of OAuth, in a run that has it. */
export class OAuthWatcher implements Watcher {
  readonly #registrations = new Map<unknown, Registration>();
  /** OAuth requests name no revision, so that of the latest MCP request stands for theirs. */
  #revision: string | null = null;
  /** Whether all that named a revision were modern. With both eras, an OAuth request may be either's. */
  #modern: boolean | undefined;
  /** An `initialize` has succeeded, which takes a token. */
  #initialized = false;
  /** Whether the server's metadata has offline_access. Undefined until it has been fetched. */
  #offersOffline: boolean | undefined;

  constructor(
    private readonly run: RunView,
    private readonly authority: Authority,
  ) {}

  arrived(request: Watched): void {
    const { incoming, mistakes } = request;
    const { endpoint, params } = incoming;
    if (!endpoint) this.#mcpRequest(request);
    // Our own consent page posts the request that it was given a second time.
    if ("decision" in params) return;
    if (endpoint === "oauth/register") this.#registering(request);
    if (endpoint === "oauth/authorize") this.#authorizing(request);
    if (endpoint === "oauth/token") this.#askingForTokens(request);
    const needsResource = endpoint === "oauth/authorize" || endpoint === "oauth/token";
    if (
      needsResource &&
      !("resource" in params) &&
      (this.#revision ?? RESOURCE_SINCE) >= RESOURCE_SINCE
    ) {
      mistakes.add("missing_resource");
    }
  }

  answered({ incoming, mistakes }: Watched, { response, delivery }: Answered): void {
    if (incoming.method === "initialize" && response.result) this.#initialized = true;
    if (incoming.kind !== "oauth") return;
    const wrongTarget =
      response.error === "invalid_target" ||
      /[?&]error=invalid_target\b/.test(delivery.headers.location ?? "");
    if (wrongTarget && !this.run.faulted) mistakes.add("wrong_resource");
    if (response.token_endpoint)
      this.#offersOffline = strings(response.scopes_supported).includes("offline_access");
    if (incoming.endpoint !== "oauth/register" || !response.client_id) return;
    const registration = {
      redirectUris: strings(response.redirect_uris),
      authentication: response.token_endpoint_auth_method,
      askedToRefresh: strings(incoming.params.grant_types).includes("refresh_token"),
      moves: this.authority.moves,
    };
    remember(this.#registrations, response.client_id, registration, limits.oauthClients);
  }

  #mcpRequest({ incoming, session, ownUrl, mistakes }: Watched) {
    this.#revision = incoming.revision ?? this.#revision;
    if (incoming.revision) this.#modern = speaksModern(incoming) && this.#modern !== false;
    if (incoming.tokenInQuery) mistakes.add("token_in_query");
    // After a fault a client may have dropped its token, or been given one that a script made up.
    if (this.run.faulted || !this.run.complete) return;
    const token = bearerOf(incoming.headers);
    const hadToken =
      session || (this.#initialized && incoming.method === "notifications/initialized");
    if (token === undefined && hadToken) mistakes.add("missing_token");
    if (token !== undefined && ownUrl && !this.authority.grants.issued(token))
      mistakes.add("foreign_token");
  }

  #registering({ incoming: { params }, mistakes }: Watched) {
    const isSafe = (uri: string) => uri.startsWith("https://") || isLoopbackUri(uri);
    if (!strings(params.redirect_uris).every(isSafe)) mistakes.add("bad_redirect_uri");
    if (this.#modern && !params.application_type) mistakes.add("missing_application_type");
  }

  #authorizing({ incoming: { params }, mistakes }: Watched) {
    if (!params.code_challenge || params.code_challenge_method !== "S256") mistakes.add("no_pkce");
    if (!params.state) mistakes.add("missing_state");
    if (this.#offersOffline === false && /\boffline_access\b/.test(String(params.scope)))
      mistakes.add("unlisted_offline_access");
    const registration = this.#registrations.get(params.client_id);
    if (this.#isOfOldIssuer(registration)) mistakes.add("other_issuers_client");
    const uri = asString(params.redirect_uri);
    if (registration && uri !== null && !isRegistered(registration, uri))
      mistakes.add("bad_redirect_uri");
  }

  #askingForTokens({ incoming, mistakes }: Watched) {
    const { method, clientId } = authenticationOf(incoming);
    const registration = this.#registrations.get(clientId);
    if (!registration) return;
    if (this.#isOfOldIssuer(registration)) mistakes.add("other_issuers_client");
    if (registration.authentication && method !== registration.authentication)
      mistakes.add("wrong_client_authentication");
    const refreshing = incoming.params.grant_type === "refresh_token";
    if (refreshing && this.#modern && !registration.askedToRefresh)
      mistakes.add("unregistered_grant");
  }

  #isOfOldIssuer(registration: Registration | undefined): boolean {
    const { moves } = this.authority;
    return this.#modern === true && (registration?.moves ?? moves) !== moves;
  }
}

const strings = (list: unknown) => [list].flat().filter((item) => typeof item === "string");

function authenticationOf({ headers, params }: Incoming) {
  const basic = basicCredentials(headers);
  if (basic) return { method: "client_secret_basic", clientId: basic.id };
  return {
    method: params.client_secret ? "client_secret_post" : "none",
    clientId: params.client_id,
  };
}
