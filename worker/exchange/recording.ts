import { asObject } from "../../core/json.ts";
import type { Marker } from "../../core/marker.ts";
import type { MistakeCode } from "../../core/mistakes.ts";
import type { Outcome, Row } from "../../core/observation.ts";
import type { Problem } from "../../core/problem.ts";
import type { Credential } from "../account/credentials.ts";
import type { Run } from "../account/run.ts";
import type { Watched } from "../mistakes/watcher.ts";
import type { Delivery } from "../protocol/answer.ts";
import { type Incoming, isOnChannel } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import { judge, responseIn } from "../record/outcome.ts";
import { clip, redact } from "../record/redact.ts";
import { senderOf } from "../record/sender.ts";
import { Trace } from "../record/trace.ts";
import type { Firing } from "../script/match.ts";
import type { PipelineLog } from "../script/pipeline.ts";
import type { CallEvent } from "../script/responder.ts";
import { LiveRow, type Recorder } from "./live-row.ts";

/** Tells what happens to one request to its row, its run's facts, and the watch for mistakes. */
export class Recording implements PipelineLog {
  readonly session: Session | undefined;
  readonly trace: Trace;
  readonly #incoming: Incoming;
  readonly #live: LiveRow;
  readonly #watched: Watched;
  readonly #struck = new Set<Firing>();

  constructor(
    private readonly run: Run,
    recorder: Recorder,
    { incoming, credential }: { incoming: Incoming; credential: Credential },
    private readonly firings: Firing[] = [],
  ) {
    const { sessions } = run.server();
    const watcher = run.watcher();
    const session = sessions.find(incoming);
    const sender = senderOf(incoming, session, sessions.opened);
    this.session = session;
    this.#incoming = incoming;
    this.trace = new Trace(run.tally, run.history(), recorder.outbox.nextSeq(), incoming, sender);
    const { seq, arrivedAt, retry } = this.trace;
    run.touch(arrivedAt);
    this.#live = new LiveRow(run, recorder, {
      runId: run.id,
      seq,
      at: arrivedAt,
      scenario: run.definition.scenario,
      ...redact(incoming, session ? session.client : run.tally.nameBehind(incoming)),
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
    });
    this.#watched = { incoming, session, ownUrl: credential.kind === "run", mistakes: this.#live };
    if (incoming.kind !== "schema") watcher.arrived(this.#watched);
    recorder.publish(this.row);
  }

  get row(): Row {
    return this.#live.value;
  }

  get settled(): boolean {
    return this.#live.settled;
  }

  get written(): Promise<void> | undefined {
    return this.#live.written;
  }

  hold(): void {
    this.#live.hold();
  }

  struck(firing: Firing): void {
    if (this.#struck.has(firing)) return;
    this.#struck.add(firing);
    this.trace.struck(firing.alwaysOn);
    const inOrder = this.firings.filter((each) => this.#struck.has(each));
    this.#live.update({ faults: [...new Set(inOrder.map(({ name }) => name))] });
  }

  marked(markers: Marker[]): void {
    this.#live.update({ markers });
  }

  executed(tool: string): void {
    this.trace.executed(tool);
    this.#live.update({ executed: true });
  }

  mistake(code: MistakeCode): void {
    this.#live.add(code);
  }

  note(event: CallEvent): void {
    this.run.tally.event(event);
    // Injected messages come in thousands, and their count is stored when the request settles.
    if (event !== "injection") this.#live.update({});
  }

  start({ status, listening }: Delivery): void {
    const accepted = listening && status !== null && status < 300;
    this.#live.update({ status: this.#shown(status), ...(accepted && { outcome: "accepted" }) });
  }

  /** `listening` says that the response has turned out to be a listening stream. */
  hungUp(listening: boolean): void {
    if (this.trace.hungUp(listening)) this.#gaveUp("hang_up");
  }

  cancelled(): void {
    this.trace.noticed();
    if (!this.trace.listening) this.#gaveUp("notice");
  }

  settle(delivery: Delivery): void {
    if (this.settled) return;
    const { outcome, errorCode, offersPage, taskId } = judge(
      this.#incoming,
      delivery,
      this.#struck.size > 0,
    );
    if (offersPage) this.run.tally.count("pagesOffered");
    if (taskId) this.#live.update({ params: { ...this.row.params, taskId: clip(taskId) } });
    this.#finish(outcome, delivery, errorCode);
  }

  /** The request was given a page of ours, which no rule sees. */
  settlePage(status: number): void {
    this.#finish(status < 300 ? "result" : "http_error", ownDelivery(status), null);
  }

  refuse(problem: Problem): Response {
    if (!this.settled) this.#finish("refused", ownDelivery(problem.status), problem.rpcCode);
    return refusalOf(problem, this.#incoming);
  }

  /** The HTTP status that the client saw. On a channel it is not the answer's, and stdio has none. */
  #shown(status: number | null): number | null {
    if (!isOnChannel(this.#incoming)) return status;
    return this.#incoming.connection?.transport === "sse" ? 202 : null;
  }

  #gaveUp(how: "hang_up" | "notice") {
    this.run.watcher().gaveUp(this.#watched, how);
    this.#live.update({ cancelled: true });
  }

  #finish(outcome: Outcome, delivery: Delivery, errorCode: number | null) {
    try {
      this.trace.settled(outcome, delivery);
      this.run.watcher().answered(this.#watched, {
        outcome,
        errorCode,
        delivery,
        response: asObject(responseIn(delivery)),
        faulted: this.#struck.size > 0,
        hungUp: this.trace.clientGone,
      });
      const durationMs = Date.now() - this.row.at;
      const status = outcome === "refused" ? delivery.status : this.#shown(delivery.status);
      this.#live.update({ status, outcome, errorCode, durationMs });
    } catch (error) {
      this.#live.fail();
      throw error;
    }
  }
}

const ownDelivery = (status: number): Delivery => ({ status, headers: {}, listening: false });

export const refusalOf = (problem: Problem, { kind, id }: Incoming) =>
  kind === "oauth" ? problem.toOAuthRefusal() : problem.toRefusal(kind === "request" ? id : null);
