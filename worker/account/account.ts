import type { Env } from "../env.ts";
import type { Problem } from "../problem.ts";
import { LiveFeed } from "../record/live-feed.ts";
import type { Arming } from "../script/schema.ts";
import { randomId, Sealer } from "../seal.ts";
import { Store } from "../store.ts";
import { type Credential, issue, OWNER_EMAIL } from "./credentials.ts";
import { Holdings } from "./holdings.ts";
import { Housekeeping } from "./housekeeping.ts";
import { badKey, badToken, signedOut } from "./refusals.ts";
import { Throttles } from "./throttles.ts";

interface Identity {
  /** The layout of everything in this object's storage. */
  format: 1;
  id: string;
  email: string;
  /** Carried by cookies, run keys, rows and KV keys. Erasure discards it. */
  generation: string;
  /** Carried by the two tokens and the link. */
  tokenStamp: string;
}

const REPLACEABLE = new Set<Credential["kind"]>(["token", "api", "link"]);

/** Who an account is, which credentials are still its own, and its erasure. */
export class Account {
  readonly feed: LiveFeed;
  readonly throttles: Throttles;
  readonly housekeeping: Housekeeping;
  readonly #identities: Store<Identity>;
  #signedIn: { identity: Identity; holdings: Holdings } | undefined;

  constructor(
    private readonly state: DurableObjectState,
    private readonly env: Env,
    private readonly initial: Arming,
  ) {
    const root = new Store(state.storage.kv);
    this.feed = new LiveFeed(state);
    this.throttles = new Throttles(root.within("throttles"));
    this.housekeeping = new Housekeeping(
      state.storage,
      root.within("purge"),
      env,
      () => this.#signedIn?.holdings,
    );
    this.#identities = root.within("identity");
    const identity = this.#identities.get("");
    if (identity) this.#open(identity);
  }

  /** Creates the account if it is new or was erased. Gives the stamp for its cookie. */
  signIn(id: string, email: string): string {
    if (this.#signedIn) return this.#signedIn.identity.generation;
    const identity: Identity = {
      format: 1,
      id,
      email,
      generation: randomId(10),
      tokenStamp: randomId(),
    };
    this.#identities.put("", identity);
    this.#open(identity);
    return identity.generation;
  }

  /** What a credential opens, unless it is no longer this account's. */
  holdingsOf(credential: Credential): Holdings | undefined {
    if (credential.kind === "owner") this.signIn(credential.account, OWNER_EMAIL);
    if (!this.#signedIn) return undefined;
    const { identity, holdings } = this.#signedIn;
    const stamp = REPLACEABLE.has(credential.kind) ? identity.tokenStamp : identity.generation;
    return credential.kind === "owner" || credential.stamp === stamp ? holdings : undefined;
  }

  admit(credential: Credential): Holdings {
    const holdings = this.holdingsOf(credential);
    if (!holdings) throw stale(credential);
    return holdings;
  }

  /** The address, and the credentials that can be replaced. They are sealed anew, never stored. */
  get profile() {
    const { id, email, tokenStamp } = this.#require().identity;
    const seal = (kind: "token" | "api" | "link") =>
      issue(Sealer.of(this.env.SECRET), kind, id, tokenStamp);
    return { email, token: seal("token"), apiToken: seal("api"), linkKey: seal("link") };
  }

  overDailyLimit(): Problem | undefined {
    const limit = Number(this.env.DAILY_LIMIT);
    return limit > 0 ? this.throttles.daily(limit, this.#require().holdings.outbox.seq) : undefined;
  }

  replaceTokens(): void {
    this.throttles.take("tokens");
    const { identity, holdings } = this.#require();
    identity.tokenStamp = randomId();
    this.#identities.put("", identity);
    this.feed.close("The token has been replaced", "api");
    for (const exchange of holdings.runs.loaded.flatMap((run) => [...run.open])) {
      const { credential } = exchange.arrival;
      if (REPLACEABLE.has(credential.kind)) exchange.stop(stale(credential));
    }
  }

  /**
   * The generation goes first, in one transaction with all local data, so nothing late or
   * stale can be reached again. D1 and KV follow, and are tried until they have answered.
   */
  async erase(): Promise<void> {
    this.throttles.take("erasure");
    const { identity, holdings } = this.#require();
    this.housekeeping.purge(identity.generation, holdings.saved.kvKeys());
    this.throttles.carryOver(holdings.outbox.seq);
    holdings.close();
    this.#holdingsStore().clear();
    this.#identities.delete("");
    this.#signedIn = undefined;
    this.feed.close("The account has been erased");
    await this.housekeeping.run(holdings.outbox.idle());
  }

  #open(identity: Identity) {
    const { env, feed, initial } = this;
    const wake = () => this.housekeeping.wake();
    const holdings = new Holdings(this.#holdingsStore(), identity, { env, feed, initial, wake });
    this.#signedIn = { identity, holdings };
  }

  #holdingsStore() {
    return new Store(this.state.storage.kv, "holdings:");
  }

  #require() {
    if (!this.#signedIn) throw badToken();
    return this.#signedIn;
  }
}

function stale(credential: Credential): Problem {
  if (credential.kind === "cookie") return signedOut();
  return credential.kind === "link" || "run" in credential ? badKey() : badToken();
}
