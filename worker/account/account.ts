import { Problem } from "../../core/problem.ts";
import { allowsEmail, type Env } from "../env.ts";
import { LiveFeed } from "../record/live-feed.ts";
import type { Arming } from "../script/schema.ts";
import { randomId, Sealer } from "../seal.ts";
import { Store } from "../store.ts";
import { AccountData } from "./account-data.ts";
import { type CookieCredential, type Credential, issue, OWNER_EMAIL } from "./credentials.ts";
import { Housekeeping } from "./housekeeping.ts";
import { badKey, badToken, signedOut } from "./refusals.ts";
import { SignIns } from "./sign-ins.ts";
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

interface SignedIn {
  identity: Identity;
  data: AccountData;
  signIns: SignIns;
  /** What a cookie, and a replaceable credential, must carry. */
  stamps: { cookie: string; token: string };
  /** False once the address has left ALLOWED_EMAILS. A change of settings restarts this object. */
  allowed: boolean;
}

const REPLACEABLE = new Set<Credential["kind"]>(["token", "api", "link"]);

/** Who an account is, which credentials are still its own, and its erasure. */
export class Account {
  readonly feed: LiveFeed;
  readonly throttles: Throttles;
  readonly housekeeping: Housekeeping;
  readonly #identities: Store<Identity>;
  #signedIn: SignedIn | undefined;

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
      () => this.#signedIn?.data,
    );
    this.#identities = root.within("identity");
    const identity = this.#identities.get("");
    if (identity) this.#open(identity);
  }

  /** Creates the account if it is new or was erased. Gives the value of a new cookie. */
  signIn(id: string, email: string): string {
    return this.#newCookie(this.#signedIn ?? this.#create(id, email));
  }

  /** Ends one sign-in, for every copy of its cookie. */
  signOut(cookie: CookieCredential): void {
    if (!this.#signedIn || !belongsTo(this.#signedIn, cookie)) return;
    this.#signedIn.signIns.end(cookie.expiresAt);
    this.feed.close("You have signed out", signInTag(cookie));
  }

  /**
   * Ends every sign-in, and gives the caller a new cookie. Keeping the caller's old one
   * would also keep any stolen copy of it.
   */
  signOutOthers(): string {
    const signedIn = this.#require();
    signedIn.signIns.endAll();
    this.feed.close("All browsers have been signed out", "cookie");
    return this.#newCookie(signedIn);
  }

  /** Opens the live feed, for as long as `credential` stays valid. */
  follow(credential: Credential, hearsChanges: boolean): Response {
    return this.feed.accept(feedTags(credential), hearsChanges);
  }

  /** What a credential opens, unless it is no longer this account's. */
  dataOf(credential: Credential): AccountData | undefined {
    if (credential.kind === "owner" && !this.#signedIn)
      this.#create(credential.account, OWNER_EMAIL);
    const signedIn = this.#signedIn;
    return signedIn?.allowed && belongsTo(signedIn, credential) ? signedIn.data : undefined;
  }

  admit(credential: Credential): AccountData {
    const data = this.dataOf(credential);
    if (data) return data;
    // A cookie is only told to sign in, and signing in then says why it cannot.
    const barred = this.#signedIn?.allowed === false && credential.kind !== "cookie";
    throw barred ? notAllowed() : stale(credential);
  }

  /** Tells this account from every other, and from itself before an erasure. It opens nothing. */
  get id(): string {
    return Sealer.of(this.env.SECRET).digest("account id", this.#require().identity.generation, 16);
  }

  /** The address, and the credentials that can be replaced. They are sealed anew, never stored. */
  get profile() {
    const { identity, stamps } = this.#require();
    const seal = (kind: "token" | "api" | "link") =>
      issue(Sealer.of(this.env.SECRET), kind, identity.id, stamps.token);
    return {
      id: this.id,
      email: identity.email,
      token: seal("token"),
      apiToken: seal("api"),
      linkKey: seal("link"),
    };
  }

  overDailyLimit(): Problem | undefined {
    const limit = Number(this.env.DAILY_LIMIT);
    return limit > 0 ? this.throttles.daily(limit, this.#require().data.outbox.seq) : undefined;
  }

  replaceTokens(): void {
    this.throttles.take("tokens");
    const signedIn = this.#require();
    const { identity, data } = signedIn;
    identity.tokenStamp = randomId();
    signedIn.stamps = this.#stampsOf(identity);
    this.#identities.put("", identity);
    this.feed.close("The token has been replaced", "api");
    for (const request of data.runs.loaded.flatMap((run) => run.requests)) {
      const { credential } = request;
      if (REPLACEABLE.has(credential.kind)) request.stop(stale(credential));
    }
  }

  /**
   * The generation goes first, in one transaction with all local data, so nothing late or
   * stale can be reached again. D1 and KV follow, and are tried until they have answered.
   */
  async erase(): Promise<void> {
    this.throttles.take("erasure");
    const { identity, data } = this.#require();
    this.housekeeping.purge(identity.generation, data.saved.kvKeys());
    this.throttles.carryOver(data.outbox.seq);
    data.close();
    this.#storeOf(identity).clear();
    this.#identities.delete("");
    this.#signedIn = undefined;
    this.feed.close("The account has been erased");
    await this.housekeeping.run(data.outbox.idle());
  }

  #create(id: string, email: string): SignedIn {
    const identity: Identity = {
      format: 1,
      id,
      email,
      generation: randomId(10),
      tokenStamp: randomId(),
    };
    this.#identities.put("", identity);
    return this.#open(identity);
  }

  #newCookie({ identity, stamps, signIns }: SignedIn): string {
    return issue(Sealer.of(this.env.SECRET), "cookie", identity.id, stamps.cookie, signIns.begin());
  }

  #open(identity: Identity): SignedIn {
    const { env, feed, initial } = this;
    const wake = () => this.housekeeping.wake();
    const store = this.#storeOf(identity);
    const data = new AccountData(store, identity, {
      env,
      sql: this.state.storage.sql,
      feed,
      initial,
      wake,
    });
    const allowed = identity.email === OWNER_EMAIL || allowsEmail(env, identity.email);
    const signIns = new SignIns(store.within("signIns"));
    this.#signedIn = { identity, data, signIns, stamps: this.#stampsOf(identity), allowed };
    return this.#signedIn;
  }

  /** The owner's depend on OWNER_TOKEN, so that changing it withdraws what was got with the old one. */
  #stampsOf({ email, generation, tokenStamp }: Identity): SignedIn["stamps"] {
    if (email !== OWNER_EMAIL) return { cookie: generation, token: tokenStamp };
    const { SECRET, OWNER_TOKEN = "" } = this.env;
    const bind = (stamp: string) =>
      Sealer.of(SECRET).digest("owner", stamp + OWNER_TOKEN.trim(), stamp.length);
    return { cookie: bind(generation), token: bind(tokenStamp) };
  }

  /**
   * Apart for each generation: a flush that outlives an erasure must not find the next one's rows.
   * The prefix is part of the stored format.
   */
  #storeOf({ generation }: Identity) {
    return new Store(this.state.storage.kv, `holdings:${generation}:`);
  }

  #require() {
    if (!this.#signedIn) throw badToken();
    return this.#signedIn;
  }
}

const signInTag = ({ expiresAt }: CookieCredential) => `cookie:${expiresAt}`;

const feedTags = (credential: Credential): string[] =>
  credential.kind === "cookie" ? [credential.kind, signInTag(credential)] : [credential.kind];

function belongsTo({ identity, stamps, signIns }: SignedIn, credential: Credential): boolean {
  if (credential.kind === "owner") return true;
  if (credential.kind === "cookie")
    return credential.stamp === stamps.cookie && !signIns.hasEnded(credential.expiresAt);
  const stamp = REPLACEABLE.has(credential.kind) ? stamps.token : identity.generation;
  return credential.stamp === stamp;
}

const notAllowed = () =>
  new Problem(
    403,
    "not_allowed",
    "This account's address is no longer allowed here. Ask whoever runs this copy to add it to ALLOWED_EMAILS.",
  );

function stale(credential: Credential): Problem {
  if (credential.kind === "cookie") return signedOut();
  return credential.kind === "link" || "run" in credential ? badKey() : badToken();
}
