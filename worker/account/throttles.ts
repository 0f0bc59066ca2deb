import { DAY_MS, figure, MINUTE_MS } from "../../core/limits.ts";
import type { Store } from "../store.ts";
import { rateLimited } from "./refusals.ts";

const WINDOWS = {
  tokens: { count: 30, ms: MINUTE_MS, limit: "30 token replacements a minute" },
  feedback: { count: 5, ms: 10 * MINUTE_MS, limit: "5 feedback messages in ten minutes" },
  erasure: { count: 5, ms: 10 * MINUTE_MS, limit: "5 erasures in ten minutes" },
};

interface Day {
  day: number;
  /** The record's `seq` less the requests of this day, so that counting them needs no write. */
  base: number;
}

/** An account's rate limits. Erasure leaves them as they are. */
export class Throttles {
  readonly #times: Store<number[]>;
  readonly #days: Store<Day>;
  #today: Day | undefined;

  constructor(store: Store) {
    this.#times = store.within("times");
    this.#days = store.within("day");
    this.#today = this.#days.get("");
  }

  /** Counts one use, or throws a 429. Gives the function that takes it back, if it came to nothing. */
  take(action: keyof typeof WINDOWS): () => void {
    const { count, ms, limit } = WINDOWS[action];
    const now = Date.now();
    const recent = (this.#times.get(action) ?? []).filter((at) => at > now - ms);
    if (recent.length >= count) throw rateLimited(limit, secondsUntil(Math.min(...recent) + ms));
    this.#times.put(action, [...recent, now]);
    return () => {
      const times = this.#times.get(action) ?? [];
      this.#times.put(
        action,
        times.filter((_, place) => place !== times.indexOf(now)),
      );
    };
  }

  /** The refusal that is due if the account has had `limit` requests in this UTC day. */
  daily(limit: number, seq: number) {
    const day = Math.floor(Date.now() / DAY_MS);
    const today = this.#today?.day === day ? this.#today : this.#remember({ day, base: seq });
    if (seq - today.base < limit) return undefined;
    return rateLimited(
      `${figure(limit)} requests a day for an account`,
      secondsUntil((day + 1) * DAY_MS),
    );
  }

  /** The record starts again from 0, having got to `seq`. */
  carryOver(seq: number): void {
    if (this.#today) this.#remember({ ...this.#today, base: this.#today.base - seq });
  }

  #remember(today: Day): Day {
    this.#days.put("", today);
    this.#today = today;
    return today;
  }
}

const secondsUntil = (time: number) => Math.max(1, Math.ceil((time - Date.now()) / 1000));
