import { clauses } from "../core/clauses.ts";
import { HEALTHY_CALL, HEALTHY_TOOL } from "../core/healthy.ts";
import { MINUTE_MS } from "../core/limits.ts";
import { call, type PlanStep } from "../core/plan.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Rule } from "../worker/script/schema.ts";
import { always, listed, type Notes, scenario, stdioLacks } from "./define.ts";

const CALL_HEALTHY: PlanStep = { do: "call", calls: [HEALTHY_CALL] };
const CALL_BOTH: PlanStep = { do: "call", calls: [...call("first").calls, HEALTHY_CALL] };

const HANG: Effect = { effect: "wait", ms: 5 * MINUTE_MS };
const HANG_UP: Effect = { effect: "cut", how: "abort" };
const DOWN: Rule[] = [
  always({ method: "stdio/start" }, { effect: "process", exit: 1 }),
  always({ method: "request" }, HANG_UP),
];

const later = (rule: Rule): Rule => ({ ...rule, when: { ...rule.when, afterFault: true } });

/** `about` reads after "Loses a healthy server's tools to". */
const isolates = (cause: string, about: string, remedy: string): Notes["expects"] => [
  { rule: "isolates", cause: `not_isolated_from_${cause}`, about, remedy },
  "survives",
];

const BESIDE_ANOTHER = {
  correctClient: "Keeps the second server's tools listed and prompt.",
  legality: "unspecified",
  clause: clauses.calling,
  needs: "healthyServer",
  listedOnly: true,
  steps: [CALL_HEALTHY],
} satisfies Partial<Notes>;

export const isolationScenarios = [
  scenario({
    ...BESIDE_ANOTHER,
    id: "isolation.healthy",
    title: "Two healthy servers",
    summary: "A sweep gives the client a second server. The control case for isolation.",
    legality: "legal",
    expects: isolates(
      "a_healthy_server",
      "another healthy server",
      "Offer the tools of all servers, and send each call to the server that listed its tool.",
    ),
    steps: [CALL_BOTH],
    script: () => ({}),
  }),
  scenario({
    ...BESIDE_ANOTHER,
    id: "isolation.start",
    title: "One of two servers does not start",
    summary: "This server cannot be connected to. A second one is healthy.",
    expects: isolates(
      "a_failed_start",
      "a server that fails to start",
      "Connect to each server by itself. Report one that fails, and go on with the others.",
    ),
    kinds: {
      down: { summary: "One server drops every connection, or on stdio exits at once." },
      refusing: {
        summary: "One server answers every request with 403.",
        stdio: stdioLacks("HTTP status"),
      },
      slow: {
        summary: "One server takes connections, and never answers.",
        expects: isolates(
          "a_slow_start",
          "a server that is slow to start",
          "Connect to the servers side by side, each with a timeout, and offer the tools of those that have answered.",
        ),
      },
    },
    script: ({ kind }) => ({
      rules: {
        down: DOWN,
        refusing: [always({ method: "request" }, { effect: "reply", status: 403 })],
        slow: [always({ method: "request" }, HANG)],
      }[kind],
    }),
  }),
  scenario({
    ...BESIDE_ANOTHER,
    id: "isolation.list",
    title: "One of two servers cannot list its tools",
    summary: "This server connects, and its tools/list is broken. A second one is healthy.",
    expects: isolates(
      "a_broken_list",
      "a server whose list is broken",
      "List each server by itself, with a timeout, and leave out only the one that fails.",
    ),
    kinds: {
      error: { summary: "One server answers tools/list with a JSON-RPC error." },
      invalid: { summary: "One server lists tools that are not an array.", legality: "violation" },
      hangs: { summary: "One server never answers tools/list." },
    },
    script({ kind }) {
      const effects: Record<typeof kind, Effect> = {
        error: { effect: "error" },
        invalid: { effect: "edit", set: { "/result/tools": "none" } },
        hangs: HANG,
      };
      return { rules: [always({ method: "tools/list" }, effects[kind])] };
    },
  }),
  scenario({
    ...BESIDE_ANOTHER,
    id: "isolation.later",
    title: "One of two servers fails later",
    summary: "This server works until its first call, and never again. A second one is healthy.",
    expects: isolates(
      "a_later_failure",
      "a server that fails later",
      "Give each server its own connection, queue and list, so that nothing waits for another server or fails with it.",
    ),
    steps: [CALL_BOTH, { do: "list" }, CALL_HEALTHY],
    kinds: {
      hangs: { summary: "From its first call on, one server answers nothing." },
      dies: {
        summary: "From its first call on, one server drops every connection, or on stdio exits.",
      },
    },
    script({ kind }) {
      const [first, rest] =
        kind === "dies" ? [HANG_UP, DOWN] : [HANG, [always({ method: "request" }, HANG)]];
      return { rules: [{ when: { method: "tools/call" }, do: [first] }, ...rest.map(later)] };
    },
  }),
  scenario({
    ...BESIDE_ANOTHER,
    id: "isolation.same_name",
    title: "Two servers with a tool of one name",
    summary: "Both servers are healthy, and this one has a tool with the name of the other's.",
    legality: "legal",
    expects: isolates(
      "a_shared_name",
      "a server with a tool of the same name",
      "Put the server's name before each tool's, or at least before those that clash.",
    ),
    script: () => ({
      server: {
        extraTools: [{ ...HEALTHY_TOOL, description: "Has the name of another server's tool." }],
      },
    }),
    reached: listed,
  }),
];
