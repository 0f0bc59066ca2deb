// Evidence written out by the millisecond, so that a slow machine or a wrong clock can be staged.

import { armScenario, describeScenarios } from "../../catalog/index.ts";
import { freshFacts } from "../../core/facts.ts";
import { toolMarker } from "../../core/marker.ts";
import { callNameOf, DEFAULT_TOOL, fitPlan, LONGEST_BACKOFF_MS } from "../../core/plan.ts";
import { caseOfScript } from "../../findings/case.ts";
import { transcribe } from "../../findings/from/index.ts";
import { fromRecord } from "../../findings/from/record.ts";
import { judge } from "../../findings/judge.ts";

const EPOCH = Date.UTC(2026, 0, 1);
const RUN_ID = "run";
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

export const oauth = (endpoint, params, row) => ({
  method: `oauth/${endpoint}`,
  phase: "auth",
  params,
  ...row,
});
export const listed = (row) => ({ method: "tools/list", phase: "discovery", ...row });

/** A list of these tools. A name alone stands for one of the run's, with its marker. */
export const lists = (tools, ...rows) =>
  gives(
    tools.map((it) => (it.name ? it : { name: it, description: toolMarker(RUN_ID, it) })),
    ...(rows.length > 0 ? rows : [listed()]),
  );

export const ENDS_SESSION = { method: null, httpMethod: "DELETE", rpcId: null, durationMs: 1 };

const asCall = ({ uri, name = uri, arguments: args = {} }) =>
  name && { tool: name, arguments: args };

const HEALTHY = {
  connect: (_, revision) =>
    step("success", 50, [
      { method: revision === MODERN ? "server/discover" : "initialize", phase: "initialize" },
    ]),
  list: () => lists([DEFAULT_TOOL]),
  call: (call) => gives(text(report(call)), answered(call)),
  close: (_, __, id) =>
    step("success", 5, id === "session.healthy" ? [{ ...ENDS_SESSION, after: 1 }] : []),
  listResources: () => step("unsupported", 0),
};

/**
 * Follows a case's plan as a driver would. `steps` has those that are not healthy, by names such as
 * `call1` and `pause2`, and null ends the process. `again` is the last try of a step that sent nothing.
 */
export function driven(
  id,
  steps,
  {
    can = ["signIn", "readResource", "getPrompt"],
    own = [],
    ended,
    target,
    notified,
    ...options
  } = {},
) {
  const plan = fitPlan(caseOf(id).plan, target);
  const [actions, rows, counts] = [[], [], {}];
  let [now, turn, failed, closing] = [100, 0, false, false];
  const take = (planned, { outcome, ms, rows: own, fields }, call) => {
    actions.push({
      do: planned.do,
      turn,
      call,
      outcome,
      startedAt: EPOCH + now,
      durationMs: ms,
      ...fields,
    });
    const plannedCall = callNameOf(call?.arguments);
    const named = (row) =>
      row.method === undefined ? { params: { plannedCall, ...row.params } } : {};
    rows.push(...own.map((row) => ({ ...row, ...named(row), after: now + (row.after ?? 10) })));
  };
  for (const planned of plan.steps) {
    const taken = (planned.calls ?? [asCall(planned)]).map((call) => {
      const nth = (counts[planned.do] ?? 0) + 1;
      counts[planned.do] = nth;
      const healthy =
        HEALTHY[planned.do]?.(nth, options.revision, id) ?? step("success", planned.ms);
      return { call, how: planned.do + nth in steps ? steps[planned.do + nth] : healthy };
    });
    if ((closing && planned.do !== "close") || (planned.ifFailed && !failed)) continue;
    if (taken.some(({ how }) => how === null)) break;
    for (const { call, how } of taken) take(planned, how, call);
    now += Math.max(...taken.map(({ how }) => how.ms));
    turn += 1;
    if (planned.do === "pause") continue;
    failed = taken.some(({ how }) => how.outcome !== "success");
    const [{ call, how }] = taken;
    if (planned.untilSent && failed && how.rows.length === 0) {
      now += LONGEST_BACKOFF_MS;
      const again = steps.again ?? how;
      take(planned, again, call);
      [now, turn, failed] = [now + again.ms, turn + 1, again.outcome !== "success"];
    }
    closing = failed && (planned.do === "connect" || planned.orClose);
  }
  return judged(
    id,
    rows,
    { kind: "driver", can, own, timeoutMs: plan.timeoutMs, actions, ended, notified },
    options,
  );
}

/** A plain command that ends `ms` into the run. */
export const command = ({ ms = 300, ...fields } = {}) => ({
  kind: "command",
  exit: 0,
  endedAt: EPOCH + ms,
  ...fields,
});

/** An agent that makes one call, in which the model is told `told`. */
export const agent = (told, fields) => ({
  ...{
    kind: "agent",
    exit: 0,
    endedAt: EPOCH + 400,
    patienceMs: 8000,
    finished: true,
    hidden: false,
  },
  api: { name: "Chat Completions", flagsErrors: false, carriesImages: false },
  steps: [
    { do: "list", turn: 1, startedAt: EPOCH - 1, durationMs: 0, names: [DEFAULT_TOOL] },
    {
      ...{
        do: "call",
        turn: 2,
        startedAt: EPOCH,
        call: { tool: DEFAULT_TOOL, arguments: { message: "first" } },
      },
      ...(told !== undefined && { durationMs: 100, told: [{ type: "text", text: told }] }),
    },
  ],
  ...fields,
});

/**
 * Judges rows whose `after` counts from the start of the run. A `retry` repeats the row before it.
 * `id` is a case's, or a script's `expects`. `skewMs` is how far the server's clock is ahead, and
 * `healthy` is what the client did on a healthy server: by default, one call.
 */
export function judged(id, rows, client, options = {}) {
  const { skewMs = 0, stalls = [], known, transport } = options;
  const recording = {
    ...recordOf(id, rows, options),
    ...{ client, transport, clockOffsetMs: skewMs },
    stalls: stalls.map(([from, to]) => ({ from: EPOCH + from, to: EPOCH + to })),
  };
  const { calls = 1, ...fields } = options.healthy ?? {};
  const healthy = client?.kind === "command" &&
    options.healthy !== null && {
      ...recordOf("baseline", [answered(1)], { facts: { calls } }),
      client: command({ output: report(1), ...fields }),
    };
  const transcript = client ? transcribe(recording, healthy || undefined) : fromRecord(recording);
  return judge(caseOf(id), transcript, known).judgement;
}

function recordOf(id, rows, { revision = LEGACY, skewMs = 0, facts, run, server }) {
  const at = (ms) => new Date(EPOCH + ms + skewMs).toISOString();
  const { scenario, script } =
    typeof id === "string" ? armScenario(id, {}) : { scenario: "custom", script: {} };
  return {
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
      ...{ id: RUN_ID, scenario, reached: true, createdAt: at(0), endedAt: null, current: false },
      script: { ...script, server: { markers: true, ...script.server, ...server } },
      facts: { ...freshFacts(), requests: rows.length, calls: 1, ...facts },
      ...run,
    },
  };
}

export const caseOf = (id) =>
  typeof id === "string" ? CASES.find((each) => each.id === id) : caseOfScript(id);

export const causes = ({ findings }) => findings.map(({ cause }) => cause);

/** The codes of a judgement's findings, and with a "?" those that it could not judge. */
export const codes = ({ findings, unjudged }) => [
  ...findings.map(({ code }) => code),
  ...unjudged.map(({ code }) => `${code}?`),
];
