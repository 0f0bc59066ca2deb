import { limits } from "../../core/limits.ts";
import { numberKey, type Store } from "../store.ts";

/**
 * Which of an account's cookies have been signed out. No two sign-ins get the same expiry time,
 * so that time identifies a cookie and all its copies. Only endings are stored, which lets a
 * cookie from an earlier release work, and be signed out, like any other.
 */
export class SignIns {
  /** "latest" is the last expiry given out. Every sign-in up to "endedUpTo" has ended. */
  readonly #times: Store<number>;
  readonly #ended: Store<true>;

  constructor(store: Store) {
    this.#times = store.within("time");
    this.#ended = store.within("ended");
  }

  /** Gives the expiry time of a new sign-in. */
  begin(): number {
    const expiresAt = Math.max(Date.now() + limits.signInMs, (this.#times.get("latest") ?? 0) + 1);
    this.#times.put("latest", expiresAt);
    return expiresAt;
  }

  hasEnded(expiresAt: number): boolean {
    const endedUpTo = this.#times.get("endedUpTo") ?? 0;
    return expiresAt <= endedUpTo || this.#ended.get(numberKey(expiresAt)) === true;
  }

  end(expiresAt: number): void {
    this.#ended.put(numberKey(expiresAt), true);
    // An expired cookie is refused anyway, so its entry can go. The keys are in order of expiry.
    for (const [key] of this.#ended.scan()) {
      if (Number(key) >= Date.now()) break;
      this.#ended.delete(key);
    }
  }

  endAll(): void {
    this.#times.put("endedUpTo", this.begin());
    this.#ended.clear();
  }
}
