/** What Misfire and a driver say to each other. docs/drivers.md gives it for other languages. */

export interface Call {
  tool: string;
  arguments: Record<string, unknown>;
}

export type Step =
  /** If `connect` fails, or a step with `orClose`, the steps up to `close` are left out. */
  | {
      do: "connect" | "list" | "listResources" | "listPrompts" | "close";
      orClose?: boolean;
      /** Of a list: the tool whose definition is to be the step's result. */
      schemaOf?: string;
    }
  /** Several calls are made together. */
  | { do: "call"; calls: Call[] }
  /** With `ifFailed`, only if something in the step before did not succeed. */
  | { do: "pause"; ms: number; ifFailed?: boolean };

/** A driver finds it as JSON in `MISFIRE_PLAN`. */
export interface Plan {
  /** What the client is to be given as its timeout for a request. */
  timeoutMs: number;
  /** When the driver stops waiting for a client that has not timed out by itself. */
  patienceMs: number;
  /** The OAuth client id that the client is to use, where it cannot register. */
  clientId?: string;
  /** The first connects, and one closes. A pause after that shows what was left open. */
  steps: Step[];
}

export type StepOutcome =
  | "success"
  /** It gave a result whose `isError` is true. */
  | "tool_error"
  /** It threw. */
  | "error"
  /** It had done neither after `patienceMs`. */
  | "hang"
  /** An error that nothing caught would have ended the process. */
  | "crash"
  /** The driver lacks the optional member that the step needs. */
  | "unsupported";

/**
 * A driver prints one as a line of JSON as each step ends, and one for each call of a step.
 * A step that is left out has none.
 */
export interface StepReport {
  misfire: "step";
  /** Its place in the plan's steps, from 0. */
  step: number;
  /** Its place in the step's calls, from 0. */
  call?: number;
  outcome: StepOutcome;
  /** In milliseconds since 1970. */
  startedAt: number;
  durationMs: number;
  /** The longest that the process stood still during the step, if that was long. */
  stalledMs?: number;
  /** Of a list: the names that the application would offer. */
  names?: string[];
  /** Of a call: the result as the application gets it. Of a list with `schemaOf`: that tool. */
  result?: unknown;
  /** All that the error says: its message, code, status and data, and those of its causes. */
  error?: string;
}

/** A driver's first line, before it connects. */
export interface DriverHello {
  misfire: "driver";
  /** The optional members that its client has, such as "listResources" and "signIn". */
  members: string[];
  /** It can take further cases, if it is started with `MISFIRE_JOBS`. */
  reusable?: boolean;
}

/** What such a driver prints in place of exiting with this code. */
export interface DriverReady {
  misfire: "ready";
  exit: number;
}

/** Its next case, as a line of JSON on its stdin. */
export interface Job {
  url: string;
  plan: Plan;
}

/** A driver's last line, which a check's `outcome` is held to. Its exit code is 0 for "success". */
export interface DriverSummary {
  /** Of the first step that calls, or of an earlier one that failed. */
  outcome: StepOutcome | "timeout";
  stage: Step["do"];
  error?: string;
  /** This and the rest come from the JavaScript driver only. How many the first list gave. */
  tools?: number;
  /** Of the second step that calls. */
  next?: StepOutcome | "timeout";
  nextError?: string;
}
