import { clauses } from "../core/clauses.ts";
import { MIB, MINUTE_MS } from "../core/limits.ts";
import { call, pause } from "../core/plan.ts";
import { LEGACY_REVISIONS } from "../core/revisions.ts";
import type { Expects, WrittenExpectation } from "../findings/case.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Rule } from "../worker/script/schema.ts";
import { always, EVENT, event, scenario, standing, strike } from "./define.ts";
import { accepts, GIVES_UP, keepsTools } from "./expect.ts";

const START = { method: "stdio/start" };
const EVERY_REQUEST = { method: "request" };

const NOISE = {
  banner: "Misfire server listening on stdio\n",
  between_messages: "[debug] running the tool\n",
  json_log: '{"level":"info","msg":"running the tool"}\n',
  blank_lines: "\n\n",
};

const CAUSE = "fatal: the database is locked\n";
const EXIT_POINTS = { mid_call: "ran", mid_line: "body", after_answer: "end" } as const;

const RESTARTS: WrittenExpectation = {
  rule: "recovers",
  cause: "dead_after_a_server_process_that_exited",
  about: "a server process that exited",
  remedy: "When the process exits by itself, start a new one for the next request.",
  basis: { modern: "should", legacy: "advice" },
  clause: clauses.restart,
};
const DIES_IN_CALL: Expects = [RESTARTS, "reports_failure", "fails_fast", "runs_once"];

const readsLines = (cause: string, about: string) =>
  accepts(cause, about, "Gather bytes up to each line feed, however many, and then decode them.");

export const stdioScenarios = [
  scenario({
    id: "stdio.noise",
    title: "Noise on stdout",
    summary: "Lines on stdout that are no MCP message, as from a stray print.",
    correctClient: "Skips the line and reads on.",
    legality: "violation",
    clause: clauses.stdio,
    transport: "stdio",
    expects: [
      ...keepsTools(
        "loses_tools_to_a_line_on_stdout_that_is_no_message",
        "a line on stdout that is no message",
        "Skip such a line, and read on.",
      ),
      "survives",
    ],
    kinds: {
      banner: { summary: "A line of text, first of all, from every process." },
      between_messages: { summary: "A line of text during a call." },
      json_log: { summary: "A line of JSON that is not JSON-RPC, during a call." },
      blank_lines: { summary: "Two empty lines during a call." },
    },
    params: EVENT,
    script({ kind, ...p }) {
      const noise: Effect = { effect: "process", stdout: NOISE[kind] };
      return kind === "banner" ? standing(p, always(START, noise)) : event(p, noise);
    },
  }),
  scenario({
    id: "stdio.stderr",
    title: "Logs on stderr",
    summary: "The server writes to stderr, and works.",
    correctClient: {
      should: "Does not take what is on stderr for a failure.",
      advice: "Reads stderr all the time, or does not make it a pipe.",
    },
    legality: "legal",
    clause: clauses.stdio,
    transport: "stdio",
    expects: accepts(
      "fails_on_a_server_that_logs_to_stderr",
      "a server that logs to stderr",
      "Judge a server by its answers alone.",
      {
        modern: "should",
        legacy: "advice",
        "2025-11-25": "should",
      },
    ),
    kinds: {
      chatty: { summary: 'Harmless lines that say "error", at the start and for every request.' },
      flood: {
        summary: "1 MiB before the answer, which blocks unless the client reads it.",
        correctClient: "Reads stderr all the time, or does not make it a pipe.",
        expects: accepts(
          "fails_on_1_mib_on_stderr",
          "1 MiB on stderr",
          "Read stderr all the time, or do not make it a pipe.",
        ),
      },
    },
    params: EVENT,
    script({ kind, ...p }) {
      const log = (stderr: string): Effect => ({ effect: "process", stderr });
      if (kind === "flood") return event(p, log(`{{fill:${MIB - 1}}}\n`));
      const chatter = log("ERROR: could not open the optional cache, so going on without it\n");
      return standing(p, always(START, chatter), always(EVERY_REQUEST, chatter));
    },
  }),
  scenario({
    id: "stdio.exit",
    title: "A process that exits",
    summary: "The process ends with code 3 and a cause on stderr. The next one is healthy.",
    correctClient: {
      should: "On 2026-07-28, starts the process again.",
      advice: "Does so on any revision, and fails what was open at once.",
    },
    legality: "legal",
    clause: clauses.restart,
    transport: "stdio",
    expects: DIES_IN_CALL,
    kinds: {
      mid_call: { summary: "After the tool has run, and before its answer." },
      at_start: {
        summary: "Before it has read anything.",
        correctClient: "Fails at once, or starts the process again a few times at most.",
        expects: GIVES_UP,
      },
      mid_line: { summary: "Halfway through the line of the answer.", legality: "violation" },
      after_answer: {
        summary: "Just after a whole answer.",
        expects: [RESTARTS, "passes_content"],
      },
    },
    params: EVENT,
    script({ kind, ...p }) {
      const exit = { effect: "process", stderr: CAUSE, exit: 3 } as const;
      if (kind === "at_start") return { rules: [strike(p, [exit], START)] };
      return event(p, { ...exit, at: EXIT_POINTS[kind] });
    },
  }),
  scenario({
    id: "stdio.framing",
    title: "Lines in other pieces",
    summary: "The same messages, in writes that do not match their lines.",
    correctClient: "Splits what it reads at line feeds, whatever the pieces.",
    legality: "legal",
    clause: clauses.stdio,
    transport: "stdio",
    expects: readsLines("fails_on_lines_that_end_with_cr_lf", "lines that end with CR LF"),
    kinds: {
      crlf: { summary: "Every line ends with CR LF, as on Windows.", legality: "unspecified" },
      split_writes: {
        summary: "Every message comes in writes of 17 bytes.",
        expects: readsLines(
          "fails_on_a_message_that_comes_in_many_reads",
          "a message that comes in many reads",
        ),
      },
      coalesced: {
        summary: "Three notifications and the response come in one write.",
        expects: readsLines(
          "fails_on_several_messages_in_one_read",
          "several messages in one read",
        ),
        legality: { modern: "unspecified", legacy: "legal" },
      },
      long_line: {
        summary: "The response is one line of 2 MiB, nearly all of it in _meta.",
        expects: [...readsLines("fails_on_a_line_of_2_mib", "a line of 2 MiB"), "passes_content"],
        heavy: true,
      },
    },
    params: EVENT,
    script({ kind, ...p }) {
      const together = (era: "modern" | "legacy", method: string): Rule => {
        const message = { method, params: { level: "info", data: "Notification {{index}}" } };
        const inject: Effect = { effect: "inject", message, count: 3 };
        return strike(p, [inject, { effect: "frame", together: true }], { era });
      };
      switch (kind) {
        case "crlf":
          return standing(p, always(EVERY_REQUEST, { effect: "frame", lineEnding: "crlf" }));
        case "split_writes":
          return standing(
            p,
            always(EVERY_REQUEST, { effect: "frame", chunkBytes: 17, chunkDelayMs: 1 }),
          );
        case "coalesced":
          return {
            rules: [
              together("legacy", "notifications/message"),
              together("modern", "notifications/misfire/note"),
            ],
          };
        case "long_line":
          // In the content it would meet an agent's limit on what a model is told, which is fair.
          return event(p, {
            effect: "edit",
            set: { "/result/_meta/padding": `{{fill:${2 * MIB}}}` },
          });
      }
    },
  }),
  scenario({
    id: "stdio.stubborn",
    title: "A process that does not exit",
    summary: "The process outlasts the end of its input, for a bounded time.",
    correctClient: { should: "Closes the input, waits, sends SIGTERM, and at last SIGKILL." },
    legality: "legal",
    clause: clauses.stopping,
    transport: "stdio",
    expects: [{ rule: "closes", basis: "should", clause: clauses.stopping }],
    // A client may be done with close(), and give the process five seconds in the background.
    lingerMs: 7000,
    kinds: {
      ignores_eof: { summary: "It goes on when its input is closed." },
      ignores_sigterm: { summary: "It goes on after SIGTERM too." },
      stops_reading: {
        summary: "After one call it reads no more, so it sees neither a request nor the end.",
        correctClient: { should: "Gives up the next call at its timeout, and ends the process." },
        expects: [{ rule: "closes", basis: "should", clause: clauses.stopping }, "times_out"],
        steps: [call("first"), pause(200), call("second")],
      },
    },
    params: {
      forMs: milliseconds.max(MINUTE_MS).default(30_000).describe("How long it stays."),
    },
    script({ kind, forMs }) {
      const ignoring = (...ignore: ("eof" | "sigterm" | "input")[]): Effect => ({
        effect: "process",
        ignore,
        forMs,
      });
      const rule: Record<typeof kind, Rule> = {
        ignores_eof: always(START, ignoring("eof")),
        ignores_sigterm: always(START, ignoring("eof", "sigterm")),
        stops_reading: { when: { method: "tools/call" }, do: [ignoring("input")] },
      };
      return { rules: [rule[kind]] };
    },
  }),
  scenario({
    id: "stdio.silent_probe",
    title: "A probe that gets no answer",
    summary: "The server knows only legacy revisions, and never answers server/discover.",
    correctClient: {
      must: "If it probes, does not make its fallback depend on an error.",
      advice: "Gives the probe a short timeout, and then sends initialize.",
    },
    legality: { modern: "legal", legacy: "unspecified" },
    clause: clauses.probing,
    transport: "stdio",
    expects: [
      {
        rule: "falls_back",
        cause: "fails_on_a_legacy_server_that_ignores_the_probe",
        about: "a legacy server that ignores the probe",
        remedy: "Give server/discover a timeout of its own, and then send initialize.",
        basis: "must",
      },
    ],
    needs: "discover",
    script: () => ({
      server: { revisions: [...LEGACY_REVISIONS] },
      rules: [always({ method: "server/discover" }, { effect: "cut", how: "end" })],
    }),
  }),
];
