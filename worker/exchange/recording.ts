import type { Run } from "../account/run.ts";
import type { Problem } from "../problem.ts";
import type { Delivery } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Row } from "../record/observation.ts";
import type { Outbox } from "../record/outbox.ts";
import { judge } from "../record/outcome.ts";
import { redact } from "../record/redact.ts";
import { countCancellation, type Fault, Trace } from "../record/tally.ts";
import type { CallEvent } from "../script/upstream.ts";

/** Where rows go. */
export interface Recorder {
  outbox: Outbox;
  publish(row: Row): void;
}

/** One request's row and its share of the run's facts, from arrival until it settles. */
export class Recording {
  readonly #trace: Trace;
  #row: Row;
  #held = false;

  constructor(
    private readonly run: Run,
    private readonly recorder: Recorder,
    private readonly incoming: Incoming,
    { faults = [], client = null }: { faults?: Fault[]; client?: string | null } = {},
  ) {
    const at = Date.now();
    const hash = (text: string) => run.services.sealer.digest("retry", run.id + text, 16);
    this.#trace = new Trace(run.tally, incoming, faults, hash);
    run.touch(at);
    this.#row = {
      runId: run.id,
      seq: recorder.outbox.nextSeq(),
      at,
      scenario: run.definition.scenario,
      ...redact(incoming, client),
      status: null,
      outcome: "pending",
      errorCode: null,
      faults: namesOf(faults),
      durationMs: null,
      cancelled: false,
    };
    recorder.publish(this.#row);
  }

  get row(): Row {
    return this.#row;
  }

  get settled(): boolean {
    return this.#row.durationMs !== null;
  }

  /** Stores the row as it stands. One that cannot stall skips this, and is written only once. */
  hold(): void {
    if (this.settled) return;
    this.#held = true;
    this.recorder.outbox.hold(this.#row);
    this.run.save();
  }

  note(event: CallEvent): void {
    const { facts } = this.run.tally;
    if (event === "execution") this.#trace.executed();
    else if (event === "injection") facts.injected += 1;
    else facts[`${event}s`] += 1;
    if (this.#held && event !== "injection") this.run.save();
  }

  /** Of the faults that the request arrived to, only these have applied. */
  amend(faults: Fault[]): void {
    this.#trace.amend(faults);
    this.#row = { ...this.#row, faults: namesOf(faults) };
  }

  start({ status, listening }: Delivery): void {
    const accepted = listening && status !== null && status < 300;
    this.#update({ status, ...(accepted && { outcome: "accepted" }) });
  }

  cancel(): void {
    if (this.settled || this.#row.cancelled) return;
    countCancellation(this.run.tally, Date.now() - this.#row.at);
    this.#update({ cancelled: true });
  }

  settle(delivery: Delivery): void {
    if (this.settled) return;
    const { outcome, errorCode, offersPage } = judge(
      this.incoming,
      delivery,
      this.#row.faults.length > 0,
    );
    if (offersPage) this.run.tally.facts.pagesOffered += 1;
    this.#trace.answered(delivery.headers["retry-after"]);
    this.#finish({ status: delivery.status, outcome, errorCode });
  }

  /** The request was given a page of ours, for a person to read. */
  settlePage(status: number): void {
    this.#finish({ status, outcome: status < 300 ? "result" : "http_error" });
  }

  refuse(problem: Problem): Response {
    if (!this.settled)
      this.#finish({ status: problem.status, outcome: "refused", errorCode: problem.rpcCode });
    return refusalOf(problem, this.incoming);
  }

  #update(change: Partial<Row>) {
    this.#row = { ...this.#row, ...change };
    this.hold();
    this.recorder.publish(this.#row);
  }

  #finish(change: Partial<Row>) {
    this.#row = { ...this.#row, ...change, durationMs: Date.now() - this.#row.at };
    try {
      this.run.save();
      this.recorder.outbox.settle(this.#row, this.#held);
    } catch (error) {
      // The throw keeps the answer from the client, so the row must not say that it was given.
      this.#row = { ...this.#row, outcome: "refused" };
      this.recorder.outbox.keepInMemory(this.#row);
      throw error;
    } finally {
      this.recorder.publish(this.#row);
    }
  }
}

const namesOf = (faults: Fault[]) => [...new Set(faults.map(({ name }) => name))];

export const refusalOf = (problem: Problem, { kind, id }: Incoming) =>
  kind === "oauth" ? problem.toOAuthRefusal() : problem.toRefusal(kind === "request" ? id : null);
