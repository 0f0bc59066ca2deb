import * as z from "zod";
import { milliseconds, occurrence } from "../script/fields.ts";
import { clauses } from "./clauses.ts";
import { always, EVENT, event, scenario } from "./define.ts";

const honorCancellation = z.boolean().default(true).describe("Stop when the client gives up.");

export const timeoutScenarios = [
  scenario({
    id: "timeout.uncooperative_hang",
    title: "A hang that ignores cancellation",
    summary:
      "One call gets nothing for a long time, whatever the client says, and then runs and answers.",
    correctClient: "Times out, cancels the call, ignores the late answer and stays usable.",
    legality: { modern: "violation", legacy: "legal" },
    clause: clauses.cancellation,
    params: {
      hangOnInvocation: occurrence.default(1).describe("The call that hangs."),
      hangDurationMs: milliseconds.default(60_000).describe("How long it hangs."),
      tool: EVENT.tool,
    },
    quick: { hangDurationMs: 4000 },
    script: ({ hangOnInvocation, hangDurationMs: ms, tool }) =>
      event(
        { onInvocation: hangOnInvocation, times: 1, tool },
        { effect: "wait", ms, ignoreCancel: true },
      ),
  }),
  scenario({
    id: "timeout.cooperative_deadline",
    title: "Slow calls that can be cancelled",
    summary: "Every call is slow. One that is cancelled does not run.",
    correctClient: "Waits, or cancels at its deadline so that the tool does not run.",
    legality: "legal",
    clause: clauses.timeouts,
    params: {
      delayMs: milliseconds.default(1000).describe("How long each call takes."),
      honorCancellation,
    },
    quick: { delayMs: 300 },
    script: ({ delayMs: ms, honorCancellation }) => ({
      rules: [
        always({ method: "tools/call" }, { effect: "wait", ms, ignoreCancel: !honorCancellation }),
      ],
    }),
  }),
  scenario({
    id: "timeout.late_response",
    title: "A late response",
    summary:
      "The tool runs at once. Its answer is held back, and sent even after the client gave up.",
    correctClient:
      "Times out, does not take the late answer for that of another call, and does not assume that nothing ran.",
    legality: { modern: "violation", legacy: "legal" },
    clause: clauses.cancellation,
    params: {
      delayMs: milliseconds.default(5000).describe("How long the answer is held."),
      ...EVENT,
    },
    quick: { delayMs: 4000 },
    script: (p) => event(p, { effect: "wait", ms: p.delayMs, at: "ran", ignoreCancel: true }),
  }),
  scenario({
    id: "timeout.init_hang",
    title: "A slow opening",
    summary: "Every initialize and server/discover is delayed.",
    correctClient:
      "Waits up to a timeout of its own, and does not take slowness for the other era.",
    legality: "legal",
    clause: clauses.timeouts,
    params: {
      initDelayMs: milliseconds.default(2000).describe("How long the opening takes."),
      honorCancellation,
    },
    quick: { initDelayMs: 500 },
    script: ({ initDelayMs: ms, honorCancellation }) => ({
      rules: [always({ method: "open" }, { effect: "wait", ms, ignoreCancel: !honorCancellation })],
    }),
  }),
];
