import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import type { PlanStep } from "../core/plan.ts";
import { call, RECOVERY } from "../core/plan.ts";
import { milliseconds, occurrence } from "../worker/script/fields.ts";
import { always, EVENT, event, scenario } from "./define.ts";
import { TIMES_OUT } from "./expect.ts";

const honorCancellation = z.boolean().default(true).describe("Stop when the client gives up.");

/** In a sweep the answer comes a second after the client's timeout. */
const STAY_FOR_THE_ANSWER: PlanStep[] = [
  call("first"),
  { do: "pause", ms: 1100, ifFailed: true },
  ...RECOVERY,
];

export const timeoutScenarios = [
  scenario({
    id: "timeout.uncooperative_hang",
    title: "A hang that ignores cancellation",
    summary:
      "One call gets nothing for a long time, whatever the client says, and then runs and answers. On 2026-07-28 that is a violation only if the client gave up first.",
    correctClient: {
      should: "Times out, cancels the call, and ignores the late answer.",
      advice: "Does not send it again, and stays usable.",
    },
    legality: "legal",
    clause: clauses.cancellation,
    expects: TIMES_OUT,
    steps: STAY_FOR_THE_ANSWER,
    params: {
      hangOnInvocation: occurrence.default(1).describe("The call that hangs."),
      hangDurationMs: milliseconds.default(60_000).describe("How long it hangs."),
      tool: EVENT.tool,
    },
    stalls: "hangDurationMs",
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
    correctClient: { should: "Waits, or cancels at its deadline so that the tool does not run." },
    legality: "legal",
    clause: clauses.timeouts,
    expects: ["times_out", "cancels", "reports_failure", "keeps_protocol"],
    params: {
      delayMs: milliseconds.default(1000).describe("How long each call takes."),
      honorCancellation,
    },
    stalls: "delayMs",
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
      "The tool runs at once. Its answer is held back, and sent even after the client gave up. On 2026-07-28 only that last part is a violation.",
    correctClient: {
      should: "Times out, and ignores the late answer.",
      advice: "Does not send it again, since the tool has run.",
    },
    legality: "legal",
    clause: clauses.cancellation,
    expects: TIMES_OUT,
    steps: STAY_FOR_THE_ANSWER,
    params: {
      delayMs: milliseconds.default(5000).describe("How long the answer is held."),
      ...EVENT,
    },
    stalls: "delayMs",
    script: (p) => event(p, { effect: "wait", ms: p.delayMs, at: "ran", ignoreCancel: true }),
  }),
  scenario({
    id: "timeout.init_hang",
    title: "A slow opening",
    summary: "Every initialize and server/discover is delayed.",
    correctClient: {
      must: "Never sends a cancellation for initialize.",
      should: "Waits up to a timeout of its own.",
      unchecked: "It does not take slowness for the other era.",
    },
    legality: "legal",
    clause: clauses.timeouts,
    expects: ["times_out", "keeps_protocol", "backs_off"],
    params: {
      initDelayMs: milliseconds.default(2000).describe("How long the opening takes."),
      honorCancellation,
    },
    stalls: "initDelayMs",
    script: ({ initDelayMs: ms, honorCancellation }) => ({
      rules: [always({ method: "open" }, { effect: "wait", ms, ignoreCancel: !honorCancellation })],
    }),
  }),
  scenario({
    id: "timeout.slow_list",
    title: "A slow first listing",
    summary: "The first tools/list is delayed. The next one is not.",
    correctClient: {
      should: "Gives up at its timeout.",
      advice: "Does not keep an empty list in its place.",
    },
    legality: "legal",
    clause: clauses.timeouts,
    expects: ["times_out", "lists_after_failure"],
    opening: [{ do: "list" }, { do: "list", orClose: true, untilSent: true }],
    params: { listDelayMs: milliseconds.default(60_000).describe("How long the listing takes.") },
    stalls: "listDelayMs",
    script: ({ listDelayMs: ms }) => ({
      rules: [{ when: { method: "tools/list" }, do: [{ effect: "wait", ms }] }],
    }),
  }),
];
