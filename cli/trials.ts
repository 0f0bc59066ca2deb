import { setTimeout as sleep } from "node:timers/promises";
import type { ArmingInput, Run } from "../worker/types.ts";
import { type Api, retryAfterMs } from "./api.ts";
import { UserError } from "./errors.ts";
import { urlVia } from "./target.ts";
import { note } from "./terminal.ts";

/** Longer than the delays of a sweep. */
const SETTLE_MS = 5000;
const SETTLE_POLL_MS = 100;
const MAX_TRIES = 3;

export interface Trial<T> {
  seen: T;
  /** As it stood once the client had gone and its requests had settled. */
  run: Run;
  /** The server's own limit refused a request in every try, so this shows more than the script. */
  rateLimited: boolean;
}

/**
 * Gives each piece of work a fresh run. A request that a hosted copy refuses for its rate limit
 * would pass for a fault, so a trial that meets one is void: it is made again when the server
 * allows, and from then on trials take turns.
 */
export class Trials {
  readonly #api: Api;
  readonly #current: boolean;
  /** The last trial in the queue, once there is a queue. */
  #turn: Promise<unknown> | undefined;
  #notBefore = 0;

  /** With `current`, each run is the account's current one, so there can be only one at a time. */
  constructor(api: Api, { current = false } = {}) {
    this.#api = api;
    this.#current = current;
  }

  async make<T>(arming: ArmingInput, work: (run: Run) => Promise<T>): Promise<Trial<T>> {
    const once = () => this.#once(arming, work);
    if (!this.#turn) {
      const trial = await once();
      if (!trial.rateLimited) return trial;
    }
    const turn = (this.#turn ?? Promise.resolve()).then(async () => {
      for (let tries = 2; ; tries++) {
        const trial = await once();
        if (!trial.rateLimited || tries === MAX_TRIES) return trial;
      }
    });
    this.#turn = turn.catch(() => {});
    return turn;
  }

  async #once<T>({ label, ...arming }: ArmingInput, work: (run: Run) => Promise<T>) {
    const api = this.#api;
    const wait = this.#notBefore - Date.now();
    if (wait > 0) {
      note(`The server's rate limit was reached. Waiting ${Math.ceil(wait / 1000)} s.`);
      await sleep(wait);
    }
    const armed = await (this.#current ? api.use(arming) : api.arm({ ...arming, label }));
    try {
      const seen = await work(armed);
      await this.#settle(armed);
      const run = await api.run(armed.id);
      const refusals = await api.observations({ run: run.id, outcome: "refused" });
      const rateLimited = refusals.some(({ status }) => status === 429);
      if (rateLimited) await this.#learnWait(run);
      return { seen, run, rateLimited };
    } finally {
      if (!this.#current) await api.end(armed.id);
    }
  }

  /** A tool may run after its client has gone. Whether that is counted must not be a race. */
  async #settle({ id }: Run) {
    const deadline = Date.now() + SETTLE_MS;
    const filter = { run: id, outcome: "pending", limit: "1" };
    while (Date.now() < deadline && (await this.#api.observations(filter)).length > 0) {
      await sleep(SETTLE_POLL_MS);
    }
  }

  /** It was the client that got the Retry-After, so we ask for one of our own. */
  async #learnWait(run: Run) {
    const response = await fetch(urlVia(this.#api, run), { method: "DELETE" });
    const body = await response.text();
    if (response.status !== 429 || !response.headers.has("misfire-refused")) return;
    const wait = retryAfterMs(response);
    if (wait === undefined) throw new UserError(JSON.parse(body).error.message);
    this.#notBefore = Date.now() + wait;
  }
}
