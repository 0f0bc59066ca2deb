import { asObject } from "../json.ts";
import { limits } from "../limits.ts";
import { type Answer, asStream } from "../protocol/answer.ts";
import type { EffectContext, RunControls } from "./effect.ts";
import type { Point } from "./fields.ts";
import { type Framing, wantsSse } from "./framing.ts";
import { hasGenerated } from "./generated.ts";
import type { Firing } from "./match.ts";
import { valueAt } from "./pointer.ts";
import type { CallContext, Upstream } from "./upstream.ts";

/** An answer, and what its effects still ask of the transport that delivers it. */
export interface Outgoing {
  answer: Answer;
  framing: Framing;
  /** Effects work on its bytes, so it cannot be sent in one piece. */
  paced: boolean;
  /** What happens at a point of the body, if anything does. It may stall, or throw a `Cut`. */
  stopAt(point: Point): (() => Promise<void>) | undefined;
}

/** Takes a request through its effects, stage by stage. A `Cut` before the headers is thrown. */
export async function applyEffects(
  fired: Firing[],
  { upstream, controls }: { upstream: Upstream; controls: RunControls },
  call: CallContext,
  withdraw: (firings: Firing[]) => void,
): Promise<Outgoing> {
  let firings = fired;
  const { incoming } = call.values;
  const allowance = { messages: limits.injectedMessages };
  const contextOf = ({ windowEnd }: Firing): EffectContext => ({
    ...call,
    values: { ...call.values, windowEnd },
    controls,
    allowance,
  });
  const stopAt = (point: Point) => {
    const due = firings.filter(({ stop }) => stop?.at === point);
    if (due.length === 0) return undefined;
    return async () => {
      for (const firing of due) await firing.stop?.run(contextOf(firing));
    };
  };
  const healthy = () => {
    const body = firings.reduce(
      (body, firing) => firing.rewrite?.(body, contextOf(firing)) ?? body,
      incoming.body,
    );
    const ask = firings.find(({ ask }) => ask)?.ask;
    return upstream.answer({ ...incoming, body }, { ...call, ask });
  };

  await stopAt("start")?.();
  const replacing = firings.find(({ replace }) => replace);
  let answer = await (replacing?.replace?.(contextOf(replacing), healthy) ?? healthy());
  await stopAt("ran")?.();

  const withdrawn = outOfPlace(firings, answer);
  firings = firings.filter((firing) => !withdrawn.includes(firing));
  if (withdrawn.length > 0) withdraw(firings);
  for (const firing of firings) answer = firing.bend?.(answer, contextOf(firing)) ?? answer;
  if (answer.callback) answer = asRedirect(answer, answer.callback);
  const framing: Framing = Object.assign({}, ...firings.map(({ framing }) => framing));
  if (answer.body && wantsSse(framing)) answer = asStream(answer);
  return { answer, framing, paced: firings.some(paces), stopAt };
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
