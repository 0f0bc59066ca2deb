import * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { nearMiss } from "../../core/suggest.ts";
import type { UpstreamOptions } from "../local/options.ts";
import { clip } from "../terminal.ts";
import { type NamedTool, toolField } from "./fields.ts";
import { matches } from "./matches.ts";

const MAX_QUOTE = 300;

/** A misspelt name would fail every attempt, and each may cost a real model's time. */
export const toolCallsSchema = (listed: string[]) =>
  z.array(
    toolField.superRefine(({ name }, context) => {
      if (listed.includes(name)) return;
      const meant = nearMiss(name, listed);
      const remedy = meant
        ? `Did you mean "${meant}"?`
        : `It lists ${clip(listed.join(", "), MAX_QUOTE)}.`;
      context.addIssue({
        code: "custom",
        path: ["name"],
        message: `The upstream has no such tool. ${remedy}`,
      });
    }),
  );

/** The calls that were passed on to an upstream. The record keeps no arguments, so they are kept here. */
export class ToolCalls {
  readonly #byRun = new Map<string, JsonObject[]>();

  readonly onForward: UpstreamOptions["onForward"] = ({ runId, method, params }) => {
    if (method !== "tools/call") return;
    const calls = this.#byRun.get(runId) ?? [];
    calls.push({ name: params.name, arguments: params.arguments ?? {} });
    this.#byRun.set(runId, calls);
  };

  take(runId: string): JsonObject[] {
    const calls = this.#byRun.get(runId) ?? [];
    this.#byRun.delete(runId);
    return calls;
  }
}

/** The wanted calls must come in their order, with any others between. An empty list wants none. */
export function unmetCalls(wanted: NamedTool[], made: JsonObject[]): string[] {
  const show = (calls: JsonObject[]) =>
    clip(
      calls.map((it) => `${it.name}(${JSON.stringify(it.arguments ?? {})})`).join(", "),
      MAX_QUOTE,
    ) || "no call";
  if (wanted.length === 0 && made.length > 0)
    return [`toolCalls: expected no call, observed ${show(made)}`];
  let from = 0;
  for (const [index, call] of wanted.entries()) {
    const pattern = { name: call.name, arguments: call.arguments ?? {} };
    from = made.findIndex((it, at) => at >= from && matches(pattern, it)) + 1;
    if (from === 0)
      return [`toolCalls[${index}]: expected ${show([pattern])}, observed ${show(made)}`];
  }
  return [];
}
