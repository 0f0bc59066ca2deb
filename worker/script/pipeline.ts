import { asObject, weightOf } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import type { Marker } from "../../core/marker.ts";
import { type Answer, asStream, mapResponse } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { withBody } from "../protocol/incoming.ts";
import type { EffectContext, RunControls } from "./effect.ts";
import { isInBody, type Point } from "./fields.ts";
import { changesBytes, type Framing, forChannel, forResponse, wantsSse } from "./framing.ts";
import { hasGenerated } from "./generated.ts";
import type { Firing } from "./match.ts";
import { valueAt } from "./pointer.ts";
import type { CallContext, Responder } from "./responder.ts";

/** An answer, and what its effects still ask of the transport that delivers it. */
export interface Outgoing {
  answer: Answer;
  framing: Framing;
  /** Effects work on its bytes, so it cannot be sent in one piece. */
  paced: boolean;
  /** What happens at a point of the body, if anything does. It may stall, or throw a `Cut`. */
  stopAt(point: Point): (() => Promise<void>) | undefined;
}

/** What the pipeline needs of a run. */
export interface Scripted {
  responder: Responder;
  controls: RunControls;
  /** The step that adds markers to the answer to this request, if it is to have any. */
  marking(incoming: Incoming): ((response: unknown, markers: Marker[]) => unknown) | undefined;
}

/** What the pipeline tells the record. */
export interface PipelineLog {
  struck(firing: Firing): void;
  marked(markers: Marker[]): void;
}

/** Takes one request through its effects, stage by stage. */
export class Pipeline {
  readonly #allowance = { messages: limits.injectedMessages, editBytes: limits.editBytes };
  /** The healthy server's answer, if it turned the request down as the client sent it. */
  #rejection: Answer | undefined;

  constructor(
    private firings: Firing[],
    private readonly run: Scripted,
    private readonly call: CallContext,
    private readonly log: PipelineLog,
  ) {
    if (!call.process) this.firings = firings.filter(({ needsProcess }) => !needsProcess);
  }

  /** A `Cut` that comes before the headers is thrown. */
  async answer(): Promise<Outgoing> {
    await this.#stopAt("start")?.();
    const first = await this.#firstAnswer();
    // With no effect the answer leaves at once.
    if (this.firings.length > 0) this.call.holds(weightOf(first.body));
    await this.#stopAt("ran")?.();
    return this.#frame(this.#alter(first));
  }

  /** The answer of the first effect that replaces it, or else the healthy one. */
  async #firstAnswer(): Promise<Answer> {
    const replacing = this.firings.find(({ replace }) => replace);
    const healthy = () => this.#healthyAnswer();
    const answer = await (replacing?.replace?.(this.#contextOf(replacing), healthy) ?? healthy());
    const isCall = this.call.values.incoming.method === "tools/call";
    if (this.#rejection && (isCall || !replacing)) {
      this.firings = fitForRejection(this.firings, this.#rejection, isCall);
      return this.#rejection;
    }
    if (replacing) this.log.struck(replacing);
    return answer;
  }

  async #healthyAnswer(): Promise<Answer> {
    const { incoming } = this.call.values;
    const sent = incoming.exactBody ?? incoming.body;
    const body = this.firings.reduce(
      (body, firing) => firing.rewrite?.(body, this.#contextOf(firing)) ?? body,
      sent,
    );

    const asking = this.firings.find(({ ask }) => ask);
    const takeQuestion = () => {
      if (asking) this.log.struck(asking);
      return asking?.ask;
    };
    const needsWhole = this.firings.some(
      ({ replace, stop }) => replace || (stop && stop.at !== "start"),
    );
    const call = { ...this.call, takeQuestion, needsWhole };
    const answer = await this.run.responder.answer(
      body === sent ? incoming : withBody(incoming, body),
      call,
    );
    const aimedAt = this.firings.some(({ altersChallenge }) => altersChallenge);
    if (body === sent && !aimedAt && isRejection(answer)) this.#rejection = answer;
    return answer;
  }

  /** Markers go in after the last edit, so that an `inject` which repeats the response has them. */
  #alter(first: Answer): Answer {
    const alters = this.firings.filter(({ alter }) => alter);
    const edited = alters.findLastIndex(({ editsResponse }) => editsResponse) + 1;
    const apply = (answer: Answer, firing: Firing) =>
      firing.alter?.(answer, this.#contextOf(firing)) ?? answer;
    const marked = this.#mark(alters.slice(0, edited).reduce(apply, first));
    const answer = alters.slice(edited).reduce(apply, marked);
    return answer.callback ? asRedirect(answer, answer.callback) : answer;
  }

  #mark(answer: Answer): Answer {
    const addMarkers = this.run.marking(this.call.values.incoming);
    if (!addMarkers) return answer;
    return mapResponse(answer, (payload) => {
      if (!("json" in payload)) return payload;
      const markers: Marker[] = [];
      const json = addMarkers(payload.json, markers);
      this.log.marked(markers);
      return { json };
    });
  }

  #frame(altered: Answer): Outgoing {
    if (!altered.body && !altered.stream) this.firings = this.firings.filter((it) => !it.needsBody);
    const frames = this.firings.filter(({ framing }) => framing);
    const asked: Framing = Object.assign({}, ...frames.map(({ framing }) => framing));
    const { connection, headers } = this.call.values.incoming;
    const framing = connection
      ? forChannel(asked, connection.transport)
      : forResponse(asked, altered, headers);
    if (frames.length > 0 && changesBytes(framing, altered)) {
      for (const firing of frames) this.log.struck(firing);
    }
    return {
      answer: altered.body && wantsSse(framing) ? asStream(altered) : altered,
      framing,
      paced: this.firings.some(paces),
      stopAt: (point) => this.#stopAt(point),
    };
  }

  #stopAt(point: Point): ReturnType<Outgoing["stopAt"]> {
    const due = this.firings.filter(({ stop }) => stop?.at === point);
    if (due.length === 0) return undefined;
    return async () => {
      for (const firing of due) await firing.stop?.run(this.#contextOf(firing));
    };
  }

  #contextOf(firing: Firing): EffectContext {
    return {
      ...this.call,
      values: { ...this.call.values, windowEnd: firing.windowEnd },
      controls: this.run.controls,
      allowance: this.#allowance,
      strike: () => this.log.struck(firing),
    };
  }
}

const isRejection = ({ status, body, badArguments }: Answer) =>
  badArguments || status >= 400 || valueAt(body, "/json/error") !== undefined;

/**
 * When the healthy server turns a request down, the mistake is the client's own, and it must get to
 * see it. An HTTP error goes out as it is, and no error gains a result. Of a tool call, a rule that
 * would hide the error is dropped whole. Other methods' errors may be what a rule is aimed at.
 */
function fitForRejection(firings: Firing[], { status }: Answer, isCall: boolean): Firing[] {
  const hiding = firings.filter(({ hidesErrors }) => isCall && hidesErrors).map(({ rule }) => rule);
  return firings.filter(
    (firing) =>
      !hiding.includes(firing.rule) &&
      !(status >= 400 ? firing.alter || paces(firing) : firing.needsResult),
  );
}

/** Whether an effect works on the bytes of a body. */
const paces = ({ framing, stop }: Firing) =>
  framing !== undefined || (stop !== undefined && isInBody(stop.at));

/** Effects can change what a callback says, but never where it goes. */
function asRedirect({ status, headers, body }: Answer, callback: string): Answer {
  const url = new URL(callback);
  for (const [name, value] of Object.entries(asObject(body && "json" in body && body.json))) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (!hasGenerated(text)) url.searchParams.set(name, text);
  }
  return { status, headers: { ...headers, location: url.href } };
}
