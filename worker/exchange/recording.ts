import type { Run } from "../account/run.ts";
import type { Problem } from "../problem.ts";
import type { Delivery } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import type { Outcome, Row } from "../record/observation.ts";
import type { Outbox } from "../record/outbox.ts";
import { judge } from "../record/outcome.ts";
import { redact } from "../record/redact.ts";
import { senderOf } from "../record/sender.ts";
import { Trace } from "../record/trace.ts";
import type { Marker } from "../script/markers.ts";
import type { Firing } from "../script/match.ts";
import type { PipelineLog } from "../script/pipeline.ts";
import type { CallEvent } from "../script/upstream.ts";

/** Where rows go. */
export interface Recorder {
  outbox: Outbox;
  publish(row: Row): void;
}

/** One request's row and its share of the run's facts. */
export class Recording implements PipelineLog {
  readonly trace: Trace;
  readonly #struck = new Set<Firing>();
  #row: Row;
  #held = false;

  constructor(
    private readonly run: Run,
    private readonly recorder: Recorder,
    private readonly incoming: Incoming,
    session?: Session,
    private readonly firings: Firing[] = [],
  ) {
    const sender = senderOf(incoming, session, run.server().sessions.opened);
    this.trace = new Trace(run.tally, run.history(), recorder.outbox.nextSeq(), incoming, sender);
    const { seq, arrivedAt, retry } = this.trace;
    run.touch(arrivedAt);
    this.#row = {
      runId: run.id,
      seq,
      at: arrivedAt,
      scenario: run.definition.scenario,
      ...redact(incoming, session?.client),
      status: null,
      outcome: "pending",
      errorCode: null,
      faults: [],
      durationMs: null,
      cancelled: false,
      executed: false,
      retryOf: retry?.of ?? null,
      retryGapMs: retry?.gapMs ?? null,
      mistakes: [],
      markers: [],
    };
    recorder.publish(this.#row);
  }

  get row(): Row {
    return this.#row;
  }

  get settled(): boolean {
    return this.#row.durationMs !== null;
  }

  /** Stores the row as pending. A request that never stalls skips this, and is written only once. */
  hold(): void {
    this.#held = true;
    this.#update({});
  }

  struck(firing: Firing): void {
    if (this.#struck.has(firing)) return;
    this.#struck.add(firing);
    this.trace.struck(firing.alwaysOn);
    const inOrder = this.firings.filter((each) => this.#struck.has(each));
    this.#update({ faults: [...new Set(inOrder.map(({ name }) => name))] });
  }

  marked(markers: Marker[]): void {
    this.#update({ markers });
  }

  executed(tool: string): void {
    this.trace.executed(tool);
    this.#update({ executed: true });
  }

  note(event: CallEvent): void {
    this.run.tally.event(event);
    // Injected messages come in thousands, and their count is stored when the request settles.
    if (this.#held && event !== "injection") this.run.save();
  }

  start({ status, listening }: Delivery): void {
    const accepted = listening && status !== null && status < 300;
    this.#update({ status, ...(accepted && { outcome: "accepted" }) });
  }

  hungUp(listening: boolean): void {
    if (this.trace.hungUp(listening)) this.#update({ cancelled: true });
  }

  cancelled(): void {
    this.trace.noticed();
    if (!this.trace.listening) this.#update({ cancelled: true });
  }

  settle(delivery: Delivery): void {
    if (this.settled) return;
    const { outcome, errorCode, offersPage } = judge(
      this.incoming,
      delivery,
      this.#struck.size > 0,
    );
    if (offersPage) this.run.tally.count("pagesOffered");
    this.#finish(outcome, delivery, errorCode);
  }

  /** The request was given a page of ours, for a person to read. */
  settlePage(status: number): void {
    this.#finish(status < 300 ? "result" : "http_error", ownDelivery(status), null);
  }

  refuse(problem: Problem): Response {
    if (!this.settled) this.#finish("refused", ownDelivery(problem.status), problem.rpcCode);
    return refusalOf(problem, this.incoming);
  }

  #finish(outcome: Outcome, delivery: Delivery, errorCode: number | null) {
    const durationMs = Date.now() - this.#row.at;
    this.#row = { ...this.#row, status: delivery.status, outcome, errorCode, durationMs };
    try {
      this.trace.settled(outcome, delivery);
      this.#update({});
    } catch (error) {
      // The throw keeps the answer from the client, so the row must not say that it was given.
      this.#row = { ...this.#row, outcome: "refused", status: this.#held ? delivery.status : 500 };
      this.recorder.outbox.keepInMemory(this.#row);
      this.recorder.publish(this.#row);
      throw error;
    }
  }

  /** Work can outlast the response, as when a tool runs late, so a settled row can change too. */
  #update(change: Partial<Row>) {
    this.#row = { ...this.#row, ...change };
    if (!this.#held && !this.settled) return;
    this.run.save();
    if (this.settled) this.recorder.outbox.settle(this.#row, this.#held);
    else this.recorder.outbox.hold(this.#row);
    this.recorder.publish(this.#row);
  }
}

const ownDelivery = (status: number): Delivery => ({ status, headers: {}, listening: false });

export const refusalOf = (problem: Problem, { kind, id }: Incoming) =>
  kind === "oauth" ? problem.toOAuthRefusal() : problem.toRefusal(kind === "request" ? id : null);
