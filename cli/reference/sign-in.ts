// OAuth with no browser. The SDK does the protocol. This is the storage that it asks for, and a
// stand-in for the person, which works because Misfire approves a loopback redirect URI at once.
import {
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  SdkErrorCode,
  SdkHttpError,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { type CallOptions, callOnce, type Report } from "./client.ts";

const REDIRECT_URL = "http://127.0.0.1/callback";
/** One to get in, one for more scope, and one after a refused refresh. */
const MAX_SIGN_INS = 3;

/** A call that signs in whenever the server asks it to, and then starts again. */
export async function callSignedIn(
  url: URL,
  options: Omit<CallOptions, "transport"> & { onSignIn?(): void },
): Promise<Report> {
  const fetch = confinedFetch(url, options.timeoutMs);
  const person = new HeadlessSignIn(fetch);
  for (let signIns = 0; ; signIns++) {
    const transport = new StreamableHTTPClientTransport(url, { authProvider: person, fetch });
    const report = await callOnce({ ...options, transport });
    try {
      const callback = person.takeCallback();
      if (!callback || signIns === MAX_SIGN_INS) return report;
      await transport.finishAuth(callback);
      options.onSignIn?.();
    } catch (error) {
      return { ...report, error };
    }
  }
}

/** Nobody is there to consent, so a sign-in goes no further than the server's own origin. */
function confinedFetch(server: URL, timeoutMs: number): FetchLike {
  return async (url, init) => {
    const { origin, pathname } = new URL(url);
    if (origin !== server.origin) throw new Error(`Signing in at ${origin} needs a browser`);
    const response = await fetch(url, {
      ...init,
      signal: init?.signal ?? AbortSignal.timeout(timeoutMs),
    });
    const invited = response.headers.get("www-authenticate")?.includes("resource_metadata=");
    if (response.status !== 401 || invited || pathname !== server.pathname) return response;
    // The SDK would guess at OAuth endpoints, and report their 404 in place of this.
    const { status } = response;
    const text = (await response.text()) || "Unauthorized";
    throw new SdkHttpError(SdkErrorCode.ClientHttpAuthentication, text, { status });
  };
}

class HeadlessSignIn implements OAuthClientProvider {
  readonly redirectUrl = REDIRECT_URL;
  readonly clientMetadata = {
    client_name: "Misfire reference client",
    redirect_uris: [REDIRECT_URL],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  readonly #fetch: FetchLike;
  #kept: {
    client?: StoredOAuthClientInformation;
    tokens?: StoredOAuthTokens;
    verifier?: string;
    discovery?: OAuthDiscoveryState;
  } = {};
  #state = "";
  #callback: URLSearchParams | undefined;

  constructor(fetch: FetchLike) {
    this.#fetch = fetch;
  }

  clientInformation() {
    return this.#kept.client;
  }

  saveClientInformation(client: StoredOAuthClientInformation) {
    this.#kept.client = client;
  }

  tokens() {
    return this.#kept.tokens;
  }

  saveTokens(tokens: StoredOAuthTokens) {
    this.#kept.tokens = tokens;
  }

  codeVerifier() {
    return this.#kept.verifier ?? "";
  }

  saveCodeVerifier(verifier: string) {
    this.#kept.verifier = verifier;
  }

  discoveryState() {
    return this.#kept.discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState) {
    this.#kept.discovery = discovery;
  }

  invalidateCredentials(scope: "all" | "client" | "tokens" | "verifier" | "discovery") {
    if (scope === "all") this.#kept = {};
    else delete this.#kept[scope];
  }

  state() {
    this.#state = crypto.randomUUID();
    return this.#state;
  }

  async redirectToAuthorization(url: URL) {
    const { status, headers } = await this.#fetch(url, { redirect: "manual" });
    const location = headers.get("location");
    if (!location?.startsWith(REDIRECT_URL)) {
      throw new Error(`The authorization endpoint answered ${status}, and did not redirect back`);
    }
    this.#callback = new URL(location).searchParams;
  }

  /** The redirect that came back, if one is waiting. The SDK checks its `iss`, but not its `state`. */
  takeCallback(): URLSearchParams | undefined {
    const callback = this.#callback;
    this.#callback = undefined;
    if (!callback || callback.get("state") === this.#state) return callback;
    throw new Error("The authorization response has another state than the request had");
  }
}
