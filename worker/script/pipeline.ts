import { asObject } from "../json.ts";
import { type Answer, asStream, type Delivery } from "../protocol/answer.ts";
import type { EffectContext, Host } from "./effect.ts";
import { Cut } from "./effects/cut.ts";
import { type Framing, wantsSse } from "./effects/frame.ts";
import { encode, textOf } from "./encode.ts";
import type { Point } from "./fields.ts";
import { hasGenerated, hasInvalidBytes } from "./generated.ts";
import type { Firing } from "./match.ts";
import { valueAt } from "./pointer.ts";
import type { Values } from "./template.ts";
import { brokenBody, write } from "./wire.ts";

/** One request on its way through the pipeline, as its owner lends it. */
export interface Passage {
  readonly firings: Firing[];
  values: Values;
  host: Host;
  /** Aborts when the work should stop. */
  readonly work: AbortSignal;
  /** Aborts when nothing more may be written. */
  readonly wire: AbortSignal;
  healthy(body: unknown): Promise<Answer>;
  /** These effects fired, and turn out not to apply. */
  withdraw(firings: Firing[]): void;
  /** The last word on a stream before it becomes bytes: a session gives it event ids. */
  prepareStream(answer: Answer): Answer;
  /** The headers of a streamed body are on their way. */
  started(delivery: Delivery): void;
  /** All that the client will be given is on its way. */
  settled(delivery: Delivery): void;
  /** A streamed body has ended, whether or not it settled. */
  closed(byClient: boolean): void;
}

const BODILESS_STATUSES = new Set([204, 205, 304]);

/** Takes a request through its effects, stage by stage, to a response. */
export async function respond(passage: Passage): Promise<Response> {
  try {
    await reach(passage, "start");
    let answer = await firstAnswer(passage);
    await reach(passage, "ran");
    passage.withdraw(outOfPlace(passage.firings, answer));
    for (const firing of passage.firings) {
      answer = firing.bend?.(answer, contextOf(passage, firing)) ?? answer;
    }
    return send(passage, answer.callback ? asRedirect(answer, answer.callback) : answer);
  } catch (reason) {
    if (reason instanceof Cut) return endEarly(passage, reason);
    throw reason;
  }
}

const contextOf = (passage: Passage, { windowEnd }: Firing): EffectContext => ({
  values: { ...passage.values, windowEnd },
  host: passage.host,
  signal: passage.work,
});

async function reach(passage: Passage, point: Point) {
  for (const firing of passage.firings) {
    if (firing.stop?.at === point) await firing.stop.run(contextOf(passage, firing));
  }
}

/** The answer of the first effect that replaces it, or else the healthy one. */
async function firstAnswer(passage: Passage): Promise<Answer> {
  const healthy = () =>
    passage.healthy(
      passage.firings.reduce(
        (body, firing) => firing.rewrite?.(body, contextOf(passage, firing)) ?? body,
        passage.values.incoming.body,
      ),
    );
  const firing = passage.firings.find(({ replace }) => replace);
  return firing?.replace ? firing.replace(contextOf(passage, firing), healthy) : healthy();
}

/**
 * When the healthy server turns a request down, the mistake is the client's own. Bending that
 * answer would hide its cause, and break two things at once.
 */
function outOfPlace(firings: Firing[], { status, body }: Answer): Firing[] {
  if (firings.some(({ replace, rewrite }) => replace || rewrite)) return [];
  if (status >= 400) return firings.filter((firing) => firing.bend || paces(firing));
  const failed = valueAt(body, "/json/error") !== undefined;
  return failed ? firings.filter(({ needsResult }) => needsResult) : [];
}

/** Whether an effect works on the bytes of a body. */
const paces = ({ framing, stop }: Firing) =>
  framing !== undefined || (stop !== undefined && stop.at !== "start" && stop.at !== "ran");

/** Effects can change what a callback says, but never where it goes. */
function asRedirect({ status, headers, body }: Answer, callback: string): Answer {
  const url = new URL(callback);
  for (const [name, value] of Object.entries(asObject(body && "json" in body && body.json))) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (!hasGenerated(text)) url.searchParams.set(name, text);
  }
  return { status, headers: { ...headers, location: url.href } };
}

function endEarly(passage: Passage, cut: Cut): Response {
  const headers = { "content-type": "text/event-stream" };
  const clean = cut.how === "end";
  passage.settled({ status: clean ? 200 : null, headers, listening: false });
  return new Response(clean ? "" : brokenBody(cut), { headers });
}

function send(passage: Passage, bent: Answer): Response {
  const framing: Framing = Object.assign({}, ...passage.firings.map(({ framing }) => framing));
  const framed = bent.body && wantsSse(framing) ? asStream(bent) : bent;
  const answer = framed.stream ? passage.prepareStream(framed) : framed;
  const { status, headers, listening = false, resumes } = answer;
  const delivery: Delivery = {
    status,
    headers,
    listening,
    resumes,
    events: Boolean(answer.stream),
  };

  if (BODILESS_STATUSES.has(status)) {
    passage.settled({ ...delivery, listening: false });
    return new Response(null, { status, headers });
  }
  const text = answer.body ? textOf(answer.body) : "";
  if (answer.stream || passage.firings.some(paces) || hasGenerated(text)) {
    return stream(passage, answer, framing, delivery);
  }
  passage.settled({ ...delivery, ...(answer.body && { response: answer.body }) });
  return new Response(text || null, { status, headers });
}

function stream(passage: Passage, answer: Answer, framing: Framing, delivery: Delivery): Response {
  passage.wire.throwIfAborted();
  const { id } = answer.resumes ?? passage.values.incoming;
  let garbled = framing.encoding === "false_gzip" || (framing.event ?? "message") !== "message";

  passage.started(delivery);
  const body = write(encode(answer, framing), {
    framing,
    signal: passage.wire,
    stopsAt: (point) => passage.firings.some(({ stop }) => stop?.at === point),
    reach: (point) => reach(passage, point),
    sent(payload, isResponse) {
      if (isResponse) {
        garbled ||= hasInvalidBytes(textOf(payload));
        passage.settled({ ...delivery, response: payload, garbled });
      } else if ("json" in payload) {
        const message = asObject(payload.json);
        garbled ||= message.id === id && !("method" in message);
      }
    },
    closed: (byClient) => passage.closed(byClient),
  });

  return new Response(body, {
    status: answer.status,
    headers: {
      ...answer.headers,
      // Compression on the way would gather the chunks and hide their timing.
      "content-encoding": framing.encoding ? "gzip" : "identity",
      "x-accel-buffering": "no",
    },
    encodeBody: framing.encoding === "gzip" ? "automatic" : "manual",
  });
}
