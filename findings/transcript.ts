/**
 * The one account of what a client did in an attempt. An adapter in from/ writes it for each kind
 * of client, and expectations read nothing else.
 */

import type { Need, Transport } from "../core/codes.ts";
import { type Call, METHODS, type PlanStep } from "../core/plan.ts";
import type { Revision } from "../core/revisions.ts";
import type { Row } from "./rows.ts";
import type { Run } from "./run.ts";

export type Outcome =
  | "success"
  /** It gave a result that is marked as a tool's error. */
  | "tool_error"
  /** It reported a failure. */
  | "error"
  /** It had not ended when the runner stopped waiting. */
  | "hang"
  /** The client's process died during it. */
  | "crash"
  /** It ended, and said neither that it had succeeded nor that it had failed. */
  | "unclear"
  /** The client cannot do this. */
  | "unsupported";

/** A tool as the client offers it. `text` is its whole definition, as far as that was seen. */
export interface OfferedTool {
  name: string;
  text: string;
  /** Its name was picked out of text, where it may stand to say that the tool is left out. */
  unsure?: boolean;
}

/** One thing that the application asked of the client. Its times are on the server's clock. */
export interface Step {
  do: PlanStep["do"];
  /** Calls that were made together share this number. */
  turn: number;
  /** For a resource or a prompt, `tool` is its URI or its name. */
  call?: Call | undefined;
  outcome: Outcome;
  start: number;
  end: number;
  /** It ended at a timeout, or not at all. */
  timedOut: boolean;
  /** A slow machine could have made it fail, though it did not time out. */
  racy?: boolean;
  /** Its own calls, and the other requests that arrived while it lasted. */
  rows: Row[];
  /** The requests of its call: the first, and its retries, later legs and resumptions. */
  calls: Row[];
  /** Some of `calls` had neither the call's arguments nor its marker, and were matched by time. */
  tiedByClock?: boolean;
  /** How many times it runs a tool when nothing is wrong. Undefined if that is not known. */
  runs?: number | undefined;
  /** What the application was given. */
  result?: unknown;
  /** What it was told of a failure. */
  error?: string | undefined;
  /** It is a tool's error, and was passed on with no flag or word to say so. */
  unflagged?: boolean;
  /** The result had media, and the model got this much base64 as text. */
  base64Characters?: number | undefined;
  /** Of a list. */
  tools?: OfferedTool[] | undefined;
  /** A sentence on how this was seen, which a finding about the step quotes. */
  account?: string | undefined;
}

/** What an expectation may need to see. */
export type Evidence =
  /** Whether each step succeeded. */
  | "outcomes"
  /** What each call gave the application. */
  | "results"
  | "markers"
  /** The very characters of a result, and not only its markers. */
  | "characters"
  | "errors"
  /** Which tools the client offers, and their schemas as it keeps them. */
  | "tools"
  | "schemas"
  /** What it keeps of the fields beside the content. */
  | "fields"
  /** When each step ended, and when the client ought to give one up. */
  | "times"
  | "timeout"
  /** How long connecting took, and what the client said if it failed. */
  | "openingTime"
  | "openingError"
  /** When each of several calls that were made together ended. */
  | "ownTime"
  /** That it decides for itself when to call again and what to make of an answer. */
  | "choices"
  /** Calls that are made after the fault, or together. */
  | "moreCalls"
  /** What the client leaves behind when it has closed. */
  | "close"
  /** The requests to a model. */
  | "model"
  /** That it is the library, and not its driver, which does this work. */
  | "paging"
  | "retries"
  | "tasks"
  | "deadline";

export type Refusal = Record<"cause" | "title" | "why" | "evidence", string>;

export interface Crash {
  how: "uncaught" | "failed_call" | "closing" | "unsettled" | "signal" | "exit";
  /** A sentence with what was seen. */
  evidence: string;
}

/** A time in which the runner, the server or the driver stood still. */
export interface Stall {
  from: number;
  to: number;
  /** What to do about it, if the machine may not be its cause. */
  hint?: string | undefined;
}

/** What the client in front of a gateway got. */
export interface Passed {
  /** For each method, when the first such message came. */
  firstAt: Record<string, number>;
  /** The HTTP statuses of the refusals that had no Retry-After. */
  withoutRetryAfter: number[];
}

export interface Transcript {
  /** What a finding calls it, if not a client. */
  subject?: "gateway";
  run: Run;
  /** The client's requests. Of what a stdio process reports, only a start that failed is here. */
  rows: Row[];
  /** On stdio and HTTP+SSE, a row for each process or stream, which lasts as long as that. */
  connections: Row[];
  transport: Transport;
  revision: Revision;
  steps: Step[];
  /** The calls of the second server's tool. They are not among the steps. */
  healthyCalls?: Step[];
  /** The methods of the notifications that came through a gateway. */
  notified?: string[] | undefined;
  passed?: Passed | undefined;
  /** The client's timeout for a request, if it is known. */
  timeoutMs?: number | undefined;
  /** What the client passes on for a healthy result, which shows the words that it adds to all. */
  usual?: unknown;
  /** The run's tools that the client does not offer on a healthy server either. */
  withheld?: string[];
  crash?: Crash | undefined;
  /** Why the plan was not followed to its end. Such an attempt is never clean. */
  unfinished?: string | undefined;
  /** On stdio: whether a server's process outlived the client's, if that was looked at. */
  leftRunning?: boolean | undefined;
  /** The text around a secret of the run that was sent to a model. */
  leak?: string | undefined;
  /** What the model's API would have refused in the requests to it. */
  refusals?: Refusal[] | undefined;
  stalls: Stall[];
  /** What this client cannot show, each with the reason and a way to supply it. */
  unseen: Partial<Record<Evidence, string>>;
  /** What has no meaning for this client. An expectation that needs it is passed over. */
  exempt: Evidence[];
  /** What the client is known to lack, which rules out the cases that need it. */
  lacks: Partial<Record<Need, string>>;
  /** Whether it completes a sign-in with nobody at a browser. */
  signsInAlone: boolean;
}

/** Reading a resource and getting a prompt are judged as calling a tool is. */
export const isCalling = (step: Pick<Step, "do">): boolean => step.do in METHODS;

export const callsOf = ({ steps }: Transcript): Step[] => steps.filter(isCalling);
export const listsOf = ({ steps }: Transcript): Step[] => steps.filter((it) => it.do === "list");

export const hasFailed = ({ outcome }: Step): boolean =>
  outcome === "error" || outcome === "tool_error" || outcome === "hang";

/** The client gave the application something, and did not say that the call had failed. */
export const hasDelivered = ({ outcome }: Step): boolean =>
  outcome === "success" || outcome === "unclear";

/** The step's result as text, in which a marker can be looked for. */
export const resultText = ({ result }: Pick<Step, "result">): string =>
  typeof result === "string" ? result : (JSON.stringify(result) ?? "");

/** All that a step said of its failure. A tool's error says it in the result. */
export const errorText = (step: Step): string => `${step.error ?? ""}\n${resultText(step)}`;

/** How a sentence about the step begins. */
export const DOING: Record<Step["do"], string> = {
  connect: "Connecting",
  list: "Listing the tools",
  listResources: "Listing the resources",
  listPrompts: "Listing the prompts",
  instructions: "Reading the instructions",
  call: "The call",
  readResource: "The request for the resource",
  getPrompt: "The request for the prompt",
  pause: "A pause",
  close: "Closing",
};
