import { groupBy } from "../../../core/group.ts";
import type { Step } from "../../../findings/transcript.ts";
import { MAX_TEXT_CHARACTERS } from "../command.ts";
import { type ClientResult, summarizeSteps } from "../result.ts";
import type { Taken } from "./follower.ts";
import type { Ending } from "./process.ts";

/**
 * What a check is held to: how the first call ended, or an earlier step that failed, or a crash.
 * `next` is of the call after that. The exit code is 0 for a success, and otherwise 1.
 */
export function resultOfDriver(
  actions: Taken[],
  ended: Ending | undefined,
  steps: Step[],
): Omit<ClientResult, "durationMs"> {
  // Of calls that were made together, the first that failed.
  const turns = [...groupBy(actions, ({ turn }) => turn).values()].map(
    (alike) => alike.find(({ outcome }) => outcome !== "success") ?? alike[0],
  );
  const work = turns.filter(
    (it) => it.do !== "pause" && it.do !== "close" && it.outcome !== "unsupported",
  );
  const late =
    ended &&
    ended.exit !== null &&
    ({ do: "close", outcome: "crash", message: ended.uncaught ?? ended.complaint } as const);
  const first =
    turns.find(({ outcome }) => outcome === "crash") ||
    late ||
    work.find((it) => it.do === "call" || it.outcome !== "success") ||
    work.at(-1);
  const second = work.filter((it) => it.do === "call")[1];
  const output = first && {
    outcome: outcomeOf(first),
    stage: first.do,
    tools: steps.find((it) => it.do === "list")?.tools?.length,
    error: brief(first.message),
    next: second && outcomeOf(second),
    nextError: brief(second?.message),
  };
  return {
    exit: ended?.exit === null ? null : Number(output?.outcome !== "success"),
    outcome: output?.outcome ?? null,
    output,
    stderr: ended?.complaint,
    steps: summarizeSteps(steps),
  };
}

/** Libraries share no error types, so a timeout is told by its wording. No finding rests on it. */
const outcomeOf = ({ outcome, message = "" }: Pick<Taken, "outcome" | "message">): string =>
  outcome === "error" && /timed out|timeout/i.test(message) ? "timeout" : outcome;

const brief = (message: string | undefined) =>
  message?.replace(/\s+/g, " ").slice(0, MAX_TEXT_CHARACTERS);
