/** The storage and the browser that each library's own OAuth code asks the application for. */
class HeadlessSignIn {
  redirectUrl = "http://127.0.0.1/callback";
  clientMetadata = {
    client_name: "Misfire client driver",
    redirect_uris: [this.redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  clientMetadataUrl;
  #browse;
  #kept = {};
  #state;
  #callback;

  clientInformation = () => this.#kept.client;
  saveClientInformation = (client) => this.#keep({ client });
  /** The AI SDK drops a registration that the server has forgotten only if this says it may. */
  isClientInformationDynamicallyRegistered = () => true;
  tokens = () => this.#kept.tokens;
  /** What was discovered is kept for one sign-in: the SDKs leave it to the application to drop it. */
  saveTokens = (tokens) => this.#keep({ tokens, discovery: undefined });
  codeVerifier = () => this.#kept.verifier;
  saveCodeVerifier = (verifier) => this.#keep({ verifier });
  discoveryState = () => this.#kept.discovery;
  saveDiscoveryState = (discovery) => this.#keep({ discovery });

  invalidateCredentials = (scope) => {
    if (scope === "all") this.#kept = {};
    else delete this.#kept[scope];
  };

  state = () => {
    this.#state = crypto.randomUUID();
    return this.#state;
  };

  redirectToAuthorization = async (url) => {
    this.#callback = new URL((await this.#browse(url)).url).searchParams;
  };

  /** For the next case. */
  reset({ clientId, clientMetadataUrl, browse }) {
    this.clientMetadataUrl = clientMetadataUrl;
    this.#browse = browse;
    this.#kept = clientId ? { client: { client_id: clientId } } : {};
    this.#state = this.#callback = undefined;
  }

  /** The query that the browser came back with, if one is waiting. */
  takeCallback() {
    const callback = this.#callback;
    this.#callback = undefined;
    return callback;
  }

  /** A driver's `signIn`. The libraries leave it to the application to check the callback. */
  finishingWith = (finish) => async () => {
    const callback = this.takeCallback();
    if (!callback) return false;
    if (callback.get("state") !== this.#state) throw new Error("The state is not ours");
    await finish(callback);
    return true;
  };

  #keep(fields) {
    Object.assign(this.#kept, fields);
  }
}

export const authProvider = new HeadlessSignIn();
