/** A driver answers the runner's commands, so nearly all that its client does can be seen. */

import { MEMBERS } from "../../core/codes.ts";
import type { RunRecord } from "../run.ts";
import {
  type Crash,
  type Evidence,
  isCalling,
  type OfferedTool,
  type Passed,
  type Step,
  type Transcript,
} from "../transcript.ts";
import { quoted } from "../words.ts";
import { crashOf, describeExit, type Exit, STOPPED, wasStopped } from "./exit.ts";
import { type Action, serverSide, stepsOf, type Timing } from "./steps.ts";

/** The work that a driver may do itself, where its library leaves that to the application. */
export const OWN_WORK = ["paging", "retries", "tasks", "deadline"] as const satisfies Evidence[];

export interface DriverEvidence {
  kind: "driver";
  /** The optional commands that it answers. */
  can: string[];
  own: (typeof OWN_WORK)[number][];
  timeoutMs: number;
  actions: Action[];
  /** Through a gateway: the methods of the notifications that its client got. */
  notified?: string[] | undefined;
  passed?: Passed | undefined;
  /** On stdio: whether a server's process outlived it, if that was looked at. */
  leftRunning?: boolean | undefined;
  /** If its process ended before it was told to, or badly afterwards. */
  ended?: (Exit & { uncaught?: string | undefined }) | undefined;
}

export const lacksOfDriver = (can: string[]): Transcript["lacks"] =>
  Object.fromEntries(
    MEMBERS.filter((it) => !can.includes(it)).map((it) => [it, `The driver has no ${it}.`]),
  );

const OWN_WORDS = {
  paging: "follows pages",
  retries: "retries",
  tasks: "follows tasks",
  deadline: "puts a deadline on each call",
};

export function fromDriver(record: RunRecord & Timing, driver: DriverEvidence): Transcript {
  const { can, own, timeoutMs, actions, ended, leftRunning, notified } = driver;
  const server = serverSide(record, actions);
  const steps = stepsOf(actions, server.rows, record.clockOffsetMs).map(
    (step): Step => ({
      ...step,
      // Timers may fire a little early.
      timedOut: step.timedOut || (step.do !== "pause" && step.end - step.start >= 0.95 * timeoutMs),
      ...(step.do === "list" && step.outcome === "success" && { tools: toolsIn(step.result) }),
    }),
  );
  const succeeded = steps.filter((step) => isCalling(step) && step.outcome === "success");
  const returnsNothing = succeeded.length > 0 && succeeded.every(({ result }) => result == null);
  const ownWork = own.map((work) => [
    work,
    `The driver says that it ${OWN_WORDS[work]} itself, so this shows nothing of the library.`,
  ]);
  return {
    ...server,
    steps,
    timeoutMs,
    leftRunning,
    notified,
    crash: ended && crashIn(ended, steps),
    unfinished: ended && !ended.uncaught && wasStopped(ended) ? STOPPED : undefined,
    unseen: {
      ...Object.fromEntries(ownWork),
      ...(returnsNothing && { results: "The driver's call returns nothing. Return its result." }),
      ...(!record.run.script.server?.markers && { markers: "The run's results have no markers." }),
    },
    exempt: ["model"],
    lacks: lacksOfDriver(can),
    signsInAlone: true,
  };
}

export const toolsIn = (listed: unknown): OfferedTool[] =>
  [listed].flat().map((tool) => ({
    name: String(Object(tool).name ?? tool),
    text: JSON.stringify(tool) ?? "",
  }));

function crashIn(ended: NonNullable<DriverEvidence["ended"]>, steps: Step[]): Crash | undefined {
  const { uncaught } = ended;
  if (!uncaught && wasStopped(ended)) return undefined;
  const closing = steps.some((step) => step.do === "close");
  if (uncaught === undefined)
    return crashOf(ended) ?? { how: closing ? "closing" : "exit", evidence: describeExit(ended) };
  const evidence = `Nothing caught the error ${quoted(uncaught)}${closing ? ", which came once the client was told to close" : ""}.`;
  return { how: closing ? "closing" : "uncaught", evidence };
}
