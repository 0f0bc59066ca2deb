/** What the end of a client's process shows. */

import type { Crash } from "../transcript.ts";
import { quoted } from "../words.ts";

export interface Exit {
  /** Null if it was stopped at its time limit. */
  exit: number | null;
  /** The line of its stderr that says most about a failure. */
  complaint?: string | undefined;
}

/** A shell's codes for SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV, which nobody else sends. */
const FATAL_SIGNALS = new Set([132, 134, 135, 136, 139]);
/** And for SIGHUP, SIGINT, SIGKILL and SIGTERM, which come from outside. */
const KILLED = new Set([129, 130, 137, 143]);
/** Node exits with this when it has nothing left to do, and a top-level await is still pending. */
const UNSETTLED_AWAIT = 13;

export const wasStopped = ({ exit }: Exit): boolean => exit === null || KILLED.has(exit);

export const STOPPED =
  "The client was stopped before the end of its plan. Give a longer --timeout.";

export const describeExit = ({ exit, complaint }: Exit, subject = "The process"): string =>
  `${subject} exited with ${exit}${complaint ? `, and said ${quoted(complaint)}` : ""}.`;

/** An end that no program chooses. */
export function crashOf(ending: Exit): Crash | undefined {
  const { exit, complaint = "" } = ending;
  if (exit !== null && FATAL_SIGNALS.has(exit))
    return { how: "signal", evidence: `The process ended on signal ${exit - 128}.` };
  if (exit === UNSETTLED_AWAIT && /unsettled top-level await|^$/i.test(complaint))
    return { how: "unsettled", evidence: describeExit(ending) };
  return undefined;
}
