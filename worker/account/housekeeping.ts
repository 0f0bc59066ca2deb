import { MINUTE_MS } from "../../core/limits.ts";
import type { Env } from "../env.ts";
import { Observations } from "../record/queries.ts";
import type { Store } from "../store.ts";
import type { AccountData } from "./account-data.ts";

/** Rows gather for this long, so that D1 gets them in batches. */
const SOON_MS = 500;
const MAX_RETRY_MS = MINUTE_MS;
const NEVER = Number.POSITIVE_INFINITY;

/** An account's work in the background, all on the Durable Object's one alarm. */
export class Housekeeping {
  /** When the alarm is set for, as far as this instance knows. */
  #due = NEVER;
  #failures = 0;
  #running = Promise.resolve();

  constructor(
    private readonly storage: DurableObjectStorage,
    /** The KV keys of each erased generation whose data may still be in D1 or KV. */
    private readonly purges: Store<string[]>,
    private readonly env: Env,
    private readonly data: () => AccountData | undefined,
  ) {}

  /** After a failure, new work waits for the retry rather than hammering a store that is down. */
  wake(): void {
    this.#schedule(Date.now() + this.#retryDelay());
  }

  purge(generation: string, kvKeys: string[]): void {
    this.purges.put(generation, kvKeys);
    this.wake();
  }

  /** Rounds take turns, and this one also waits for `after`: a purge must be the last write. */
  run(after?: Promise<void>): Promise<void> {
    const turn = Promise.all([this.#running, after]).then(() => this.#round());
    // The caller hears of a failure. The rounds after it must still run.
    this.#running = turn.catch(() => {});
    return turn;
  }

  async #round() {
    this.#due = NEVER;
    const data = this.data();
    const jobs = await Promise.allSettled([
      data?.outbox.flush(),
      data?.saved.sync(),
      data?.runs.expire(),
      ...this.purges.list().map((purge) => this.#purge(...purge)),
    ]);
    const failures = jobs.filter((job) => job.status === "rejected");
    for (const { reason } of failures) console.error("Housekeeping will try again:", reason);
    this.#failures = failures.length > 0 ? this.#failures + 1 : 0;
    if (failures.length > 0) this.wake();
    for (const job of jobs) {
      if (job.status === "fulfilled" && typeof job.value === "number") this.#schedule(job.value);
    }
  }

  async #purge(generation: string, kvKeys: string[]) {
    await Promise.all([
      new Observations(this.env.DB, generation).deleteThrough(Number.MAX_SAFE_INTEGER),
      ...kvKeys.map((key) => this.env.CONFIG.delete(key)),
    ]);
    this.purges.delete(generation);
  }

  #retryDelay() {
    return Math.min(SOON_MS * 2 ** this.#failures, MAX_RETRY_MS);
  }

  #schedule(at: number) {
    if (at >= this.#due) return;
    this.#due = at;
    void this.storage.setAlarm(at);
  }
}
