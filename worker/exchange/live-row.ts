import type { MistakeCode } from "../../core/mistakes.ts";
import type { Row } from "../../core/observation.ts";
import type { Run } from "../account/run.ts";
import type { RowMistakes } from "../mistakes/watcher.ts";
import type { Outbox } from "../record/outbox.ts";

/** Where rows go. */
export interface Recorder {
  outbox: Outbox;
  publish(row: Row): void;
}

/**
 * A row that is still changing, and when it is written: with its run's counters, and only once it
 * is held or settled. A request that never stalls is so written once.
 */
export class LiveRow implements RowMistakes {
  #row: Row;
  #held = false;
  #written: Promise<void> | undefined;

  constructor(
    private readonly run: Run,
    private readonly recorder: Recorder,
    row: Row,
  ) {
    this.#row = row;
  }

  get value(): Row {
    return this.#row;
  }

  get settled(): boolean {
    return this.#row.durationMs !== null;
  }

  /** Rejects if the counters of a request that was never held could not be stored. */
  get written(): Promise<void> | undefined {
    return this.#written;
  }

  /** Stores the row as pending, and every change to it from now on. */
  hold(): void {
    this.#held = true;
    this.update({});
  }

  /** Work can outlast the response, as when a tool runs late, so a settled row can change too. */
  update(change: Partial<Row>): void {
    this.#row = { ...this.#row, ...change };
    if (!this.#held && !this.settled) return;
    // A held request may be a stream, whose last bytes leave without awaiting anything.
    if (this.#held) this.run.save();
    else this.#saveSoon();
    if (this.settled) this.recorder.outbox.settle(this.#row, this.#held);
    else this.recorder.outbox.hold(this.#row);
    this.recorder.publish(this.#row);
  }

  /** Storage has failed, which keeps the answer from the client. So the row must not show one. */
  fail(): void {
    const { at, status } = this.#row;
    const ending = { outcome: "refused", durationMs: Date.now() - at } as const;
    this.#row = { ...this.#row, ...ending, status: this.#held ? status : 503 };
    this.recorder.outbox.keepInMemory(this.#row);
    this.recorder.publish(this.#row);
  }

  #saveSoon() {
    this.#written = this.run.saveSoon();
    this.#written.catch(() => this.fail());
  }

  add(code: MistakeCode): void {
    const { mistakes } = this.#row;
    if (mistakes.includes(code)) return;
    this.run.tally.mistake(code, 1, this.#row.revision);
    this.update({ mistakes: [...mistakes, code] });
  }

  retract(code: MistakeCode): void {
    const { mistakes } = this.#row;
    if (!mistakes.includes(code)) return;
    this.run.tally.mistake(code, -1, this.#row.revision);
    this.update({ mistakes: mistakes.filter((other) => other !== code) });
  }
}
