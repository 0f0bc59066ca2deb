import { clauses } from "../core/clauses.ts";
import { call, pause, STALL_MARGIN_MS, TOGETHER, USUAL_TIMEOUT_MS } from "../core/plan.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Rule } from "../worker/script/schema.ts";
import { scenario } from "./define.ts";
import { accepts } from "./expect.ts";

/** Calls are told apart by the order of their arrival, so that any tool will do. */
const nthCall = (nth: number, ...effects: Effect[]): Rule => ({
  when: { method: "tools/call", nth },
  do: effects,
});
const wait = (ms: number): Effect => ({ effect: "wait", ms });

const rulesOf = (lateMs: number) =>
  ({
    out_of_order: [nthCall(1, wait(600)), nthCall(2, wait(300))],
    one_fails: [
      nthCall(1, wait(200), { effect: "error", status: 500, message: "The database is locked." }),
      nthCall(2, wait(700)),
      nthCall(3, wait(700)),
    ],
    late_sibling: [
      nthCall(1, { effect: "wait", ms: lateMs, ignoreCancel: true }),
      nthCall(4, wait(1500)),
    ],
    id_collision: [
      nthCall(1, { effect: "inject", message: { id: "{{id}}", method: "ping" }, awaitReply: true }),
    ],
  }) satisfies Record<string, Rule[]>;

const OWN_IDS =
  "Keep the server's requests apart from your own: a message with a method is no response.";

export const concurrencyScenarios = [
  scenario({
    id: "concurrency.calls",
    title: "Calls that are made together",
    summary: "Three calls are open at once.",
    correctClient: "Gives each call its own answer, by its id.",
    legality: "legal",
    clause: clauses.responses,
    expects: [
      "matches_answers",
      ...accepts(
        "fails_on_answers_that_come_out_of_order",
        "answers that come out of order",
        "Match each response to its request by id.",
      ),
    ],
    steps: [TOGETHER],
    kinds: {
      out_of_order: { summary: "The first three calls are answered last to first." },
      one_fails: {
        summary: "The first call gets 500 with a JSON-RPC error, while the next two are open.",
        stdio: { summary: "The first call gets an error, while the next two are open." },
        correctClient: "Fails that call, and no other.",
        legality: "unspecified",
        expects: ["keeps_siblings", "matches_answers"],
      },
      late_sibling: {
        summary: "The first call takes four seconds, and is answered while the fourth is open.",
        correctClient: "Gives up that call alone, and drops its answer.",
        clause: clauses.timeouts,
        expects: ["keeps_siblings", "matches_answers"],
        steps: [TOGETHER, pause(100), call("delta")],
      },
      id_collision: {
        summary: "The server pings under the id of the client's first call, which is still open.",
        correctClient: { must: "Replies to the ping, and does not take it for the call's answer." },
        clause: "basic#requests",
        only: "legacy",
        expects: [
          {
            rule: "replies",
            cause: "fails_on_a_request_with_the_id_of_its_own",
            about: "a request with the id of its own",
            remedy: OWN_IDS,
            basis: "must",
          },
          ...accepts(
            "fails_on_a_request_with_the_id_of_its_own",
            "a request with the id of its own",
            OWN_IDS,
            "must",
          ),
        ],
      },
    },
    params: {
      lateMs: milliseconds
        .optional()
        .describe("How long the late call takes, if not four seconds."),
    },
    stalls: "lateMs",
    script: ({ kind, lateMs = USUAL_TIMEOUT_MS + STALL_MARGIN_MS }) => ({
      server: { sessions: true },
      rules: rulesOf(lateMs)[kind],
    }),
  }),
];
