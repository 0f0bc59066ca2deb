/** A plain command shows only how it exited and what it printed, beside its requests. */

import { isCall, type Row, shows } from "../rows.ts";
import type { RunRecord } from "../run.ts";
import type { Outcome, Transcript } from "../transcript.ts";
import { ownWords } from "../words.ts";
import { crashOf, describeExit, type Exit } from "./exit.ts";
import { fromRecord, needsDriver } from "./record.ts";
import { serverSide, type Timing, wholeStep } from "./steps.ts";

export interface CommandEvidence extends Exit {
  kind: "command";
  endedAt: number;
  /** What its last line reported, if that is a JSON object with an `outcome`. */
  outcome?: string | null;
  /** All that it printed. Absent if that was too long to keep. */
  output?: string | undefined;
  /** On stdio: whether a server's process outlived it, if that was looked at. */
  leftRunning?: boolean | undefined;
}

/** What the command did on a healthy server, which is how its conduct elsewhere is read. */
export interface HealthyCommand {
  client: CommandEvidence;
  rows: Row[];
  calls: number;
}

const ONLY_TOOLS = "A plain command is judged by its tool calls alone. Sweep a driver.";

export const LACKS_OF_COMMANDS: Transcript["lacks"] = {
  readResource: ONLY_TOOLS,
  getPrompt: ONLY_TOOLS,
  instructions: ONLY_TOOLS,
  healthyServer: "A plain command does not show which tools it offers. Sweep a driver.",
};

export function fromCommand(
  record: RunRecord & Timing,
  command: CommandEvidence,
  healthy: HealthyCommand | undefined,
): Transcript {
  const { exit, leftRunning, endedAt } = command;
  const ofProcess = { leftRunning, crash: crashOf(command), lacks: LACKS_OF_COMMANDS };
  // Its exit code means something only if it is 0 when nothing is wrong.
  if (healthy?.client.exit !== 0) {
    const unread = fromRecord(record, healthy?.calls);
    const retries =
      "The command may make a call twice on a healthy server too. Do not skip baseline.";
    const { close, ...unseen } = unread.unseen;
    return {
      ...unread,
      ...ofProcess,
      unseen: {
        ...unseen,
        ...(leftRunning === undefined && { close }),
        ...(!healthy && record.run.facts.repeatedExecutions > 0 && { retries }),
      },
    };
  }

  // And its output only if the markers of healthy results show there.
  const marked = healthy.rows.filter(({ markers }) => markers.length > 0);
  const prints =
    marked.length > 0 && marked.every((row) => shows(healthy.client.output ?? "", row));
  const output = prints ? command.output : undefined;
  const server = serverSide(record, output);
  const outcome = outcomeOf({ ...command, output }, healthy.client, record);
  const failed = outcome !== "success" && outcome !== "unclear";
  const step = wholeStep(server.rows, {
    outcome,
    end: endedAt + (record.clockOffsetMs ?? 0),
    timedOut: exit === null || command.outcome === "timeout" || command.outcome === "hang",
    runs: healthy.calls,
    result: output,
    account: failed ? describeEnd(command) : outcome === "unclear" ? SAY_HOW : undefined,
  });
  const unprinted = "The command does not print its results. Have it do so, or sweep a driver.";
  return {
    ...server,
    ...ofProcess,
    steps: [step],
    usual: healthy.client.output,
    unseen: {
      ...(output === undefined && { results: unprinted, errors: unprinted }),
      ...(output === undefined && { openingError: unprinted }),
      ...(leftRunning === undefined && { close: needsDriver("what the client leaves open") }),
      tools: needsDriver("which tools the client offers"),
      timeout: needsDriver("which timeout the client has"),
      openingTime: needsDriver("how long connecting took"),
      moreCalls: needsDriver("how further calls would have ended"),
    },
    exempt: ["model"],
    signsInAlone: false,
  };
}

const SAY_HOW =
  'An exit code of 0 does not prove a success. End the output with a line such as {"outcome":"success"}, or sweep a driver.';

const describeEnd = (command: CommandEvidence) =>
  command.exit === null
    ? "The command was stopped at its time limit."
    : describeExit(command, "The command");

function outcomeOf(command: CommandEvidence, healthy: CommandEvidence, record: RunRecord): Outcome {
  const { exit, outcome, output } = command;
  if (outcome === "success") return exit === 0 || exit === null ? "success" : "error";
  if (exit === null) return "hang";
  if (exit !== 0) return "error";
  const calls = record.rows.filter(isCall);
  if (outcome && healthy.outcome) {
    // A word of the command's own means success if it is the healthy one, and nothing more is said.
    if (outcome !== healthy.outcome) return "error";
    const saysMore =
      output === undefined || ownWords(output, record.run, healthy.output).length > 0;
    if (!saysMore || calls.every((row) => row.outcome === "result")) return "success";
  }
  const printed = calls.some((row) => row.outcome === "result" && shows(output ?? "", row));
  return printed ? "success" : "unclear";
}
