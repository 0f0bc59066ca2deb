// Evidence written out by the millisecond, so that a slow machine or a wrong clock can be staged.

import { armScenario, describeScenarios } from "../../catalog/index.ts";
import { freshFacts } from "../../core/facts.ts";
import { judge, planFor } from "../../findings/index.ts";

const EPOCH = Date.UTC(2026, 0, 1);
const CASES = describeScenarios().flatMap(({ cases }) => cases);

export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";

/** The marker of a part of a call's result. */
export const word = (call, part = "text") => `m4${part.replace("_", "")}${call}`.padEnd(16, "7");
export const markers = (call, ...parts) => parts.map((part) => ({ part, word: word(call, part) }));
export const report = (call) => `{"invocation":${call},"marker":"${word(call)}"}`;
export const text = (...texts) => ({ content: texts.map((text) => ({ type: "text", text })) });

/** A step that takes `ms`, with the requests that it makes. Their `after` counts from its start. */
export const step = (outcome, ms, rows = [], fields = {}) => ({ outcome, ms, rows, fields });
export const gives = (result, ...rows) => step("success", 50, rows, { result });
export const throws = (error, ...rows) => step("error", 50, rows, { error });

/** Rows of tool calls. */
export const answered = (call, row) => ({ executed: true, markers: markers(call, "text"), ...row });
export const failed = (outcome, row) => ({ outcome, faults: ["edit"], ...row });
export const listening = (row) => ({
  method: null,
  httpMethod: "GET",
  phase: "listen",
  outcome: "accepted",
  ...row,
});

const HEALTHY = {
  connect: (_, revision) =>
    step("success", 50, [
      { method: revision === MODERN ? "server/discover" : "initialize", phase: "initialize" },
    ]),
  list: () =>
    step("success", 50, [{ method: "tools/list", phase: "discovery" }], { names: ["tool"] }),
  call: (call) => gives(text(report(call)), answered(call)),
  close: () => step("success", 5),
  listResources: () => step("unsupported", 0),
};

/**
 * Follows a case's plan. `steps` has those that are not healthy, by names such as `call1` and
 * `pause2`, and null ends the process. `skewMs` is how far the server's clock is ahead.
 */
export function driven(id, steps, { members = ["signIn"], exit = 0, target, ...options } = {}) {
  const plan = planFor(caseOf(id), target);
  const [reports, rows, counts] = [[], [], {}];
  let [now, failed, closing] = [100, false, false];
  for (const [index, planned] of plan.steps.entries()) {
    const nth = (counts[planned.do] ?? 0) + 1;
    counts[planned.do] = nth;
    if ((closing && planned.do !== "close") || (planned.ifFailed && !failed)) continue;
    const own = steps[planned.do + nth];
    if (own === null) break;
    const taken =
      own ?? HEALTHY[planned.do]?.(nth, options.revision) ?? step("success", planned.ms);
    const { outcome, ms, fields } = taken;
    reports.push({ step: index, outcome, startedAt: EPOCH + now, durationMs: ms, ...fields });
    rows.push(...taken.rows.map((row) => ({ ...row, after: now + (row.after ?? 10) })));
    now += ms;
    if (planned.do === "pause") continue;
    failed = outcome !== "success";
    closing = failed && (planned.do === "connect" || planned.orClose);
  }
  return judged(
    id,
    rows,
    { kind: "driver", hello: { members }, plan, steps: reports, exit },
    options,
  );
}

/** Judges rows whose `after` counts from the start of the run. A `retry` repeats the row before it. */
export function judged(id, rows, client = { kind: "none" }, options = {}) {
  const { revision = LEGACY, skewMs = 0, facts, run, server } = options;
  const at = (ms) => new Date(EPOCH + ms + skewMs).toISOString();
  const { scenario, script } = id ? armScenario(id, {}) : { scenario: "custom", script: {} };
  return judge({
    case: caseOf(id),
    client,
    rows: rows
      .toSorted((a, b) => (a.after ?? 0) - (b.after ?? 0))
      .map(({ after = 0, retry, ...row }, seq) => ({
        ...{
          seq,
          rpcId: seq,
          at: at(after),
          revision,
          httpMethod: "POST",
          headers: {},
          params: {},
        },
        ...{
          method: "tools/call",
          name: "tool",
          phase: "tool_execution",
          faults: [],
          mistakes: [],
        },
        ...{ status: 200, outcome: "result", errorCode: null, durationMs: 5, cancelled: false },
        ...{ executed: false, retryOf: retry ? seq - 1 : null, markers: [] },
        ...row,
      })),
    run: {
      ...{ scenario, reached: true, createdAt: at(0), endedAt: null, current: false },
      script: { ...script, server: { ...script.server, ...server } },
      facts: { ...freshFacts(), requests: rows.length, calls: 1, ...facts },
      ...run,
    },
  });
}

const caseOf = (id) => id && CASES.find((each) => each.id === id);

/** The codes of a judgement's findings, and with a "?" those that it could not judge. */
export const codes = ({ findings, unjudged }) => [
  ...findings.map(({ code }) => code),
  ...unjudged.map(({ code }) => `${code}?`),
];
