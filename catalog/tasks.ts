import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { MINUTE_MS } from "../core/limits.ts";
import { MODERN_REVISION } from "../core/revisions.ts";
import type { Expects } from "../findings/case.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, scenario } from "./define.ts";
import { accepts } from "./expect.ts";

const FOLLOWS: Expects = [
  ...accepts(
    "fails_on_a_call_that_becomes_a_task",
    "a call that becomes a task",
    "Poll tasks/get until the task has ended, and take its result: from that answer, or on 2025-11-25 from tasks/result.",
    "should",
  ),
  "passes_content",
  "keeps_protocol",
];

const POLLS = "Polls at the interval that the server gives, until the task has ended.";

/** The two eras have different names for the interval. */
const SLOWER = [
  always(
    { method: "tasks/get", era: "modern" },
    { effect: "edit", set: { "/result/pollIntervalMs": 1000 } },
  ),
  always(
    { method: "tasks/get", era: "legacy" },
    { effect: "edit", set: { "/result/pollInterval": 1000 } },
  ),
];

export const taskScenarios = [
  scenario({
    id: "tasks.lifecycle",
    title: "A call that becomes a task",
    summary:
      "Each call gives a task to poll, by the extension of 2026-07-28 or as 2025-11-25 has it. A client that does not ask for tasks gets plain results.",
    correctClient: { should: POLLS, advice: "Passes its result on as that of the call." },
    legality: "legal",
    clause: clauses.taskPolling,
    revisions: [MODERN_REVISION, "2025-11-25"],
    expects: FOLLOWS,
    needs: "tasks",
    kinds: {
      completes: { summary: "The task works, and then has its result." },
      slower_polls: { summary: "The first poll raises the interval to a second." },
      fails: {
        summary: "The task ends with a JSON-RPC error, inside an answer that is no error itself.",
        correctClient: "Fails the call, with the task's error.",
        clause: clauses.taskErrors,
        expects: [
          "reports_failure",
          "ends_with_task",
          { rule: "explains", basis: { modern: "advice", legacy: "none" } },
        ],
      },
      asks: {
        summary: "The task asks for a form, and works once that has its answer.",
        correctClient: {
          should:
            "On input_required, answers once with tasks/update, or on 2025-11-25 calls tasks/result to be asked. Then polls on.",
        },
        clause: clauses.taskInput,
        expects: accepts(
          "fails_on_a_task_that_asks_a_question",
          "a task that asks a question",
          "On input_required, give each of inputRequests to its handler and send tasks/update. On 2025-11-25, call tasks/result, on whose stream the questions come.",
          "should",
        ),
      },
      forgotten: {
        summary: "The task's lifetime ends before its work, so that a poll gets -32602.",
        correctClient: "Fails the call, stops polling, and does not run the tool again.",
        clause: clauses.taskLifetime,
        expects: ["reports_failure", "ends_with_task", "runs_once"],
      },
      endless: {
        summary: "The task works for ever.",
        correctClient: {
          must: "Does not use notifications/cancelled for a task.",
          should: "On 2026-07-28, polls until it has sent tasks/cancel.",
          advice: "Has a deadline for the whole call, and cancels the task when that passes.",
        },
        clause: clauses.taskCancellation,
        expects: [
          { rule: "cancels_task", basis: { modern: "should", legacy: "advice" } },
          "reports_failure",
          "keeps_protocol",
        ],
      },
    },
    params: {
      workMs: milliseconds.min(2).default(1200).describe("How long a task works, if it ends."),
      pollIntervalMs: z.int().min(0).max(MINUTE_MS).default(200).describe("What a task asks for."),
    },
    script({ kind, workMs, pollIntervalMs }): Script {
      const differences = {
        completes: {},
        slower_polls: {},
        fails: { error: { message: "The export ran out of disk space." } },
        asks: { questions: [{ kind: "form" as const, message: "Approve this test task?" }] },
        forgotten: { ttlMs: Math.ceil(workMs / 2) },
        endless: { workMs: "forever" as const },
      };
      return {
        server: { sessions: true, tasks: { workMs, pollIntervalMs, ...differences[kind] } },
        ...(kind === "slower_polls" && { rules: SLOWER }),
      };
    },
    reached: ({ tasks }) => tasks > 0,
  }),
];
