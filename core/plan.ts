/** A plan is what a client is asked to do in a case. The runner follows it, or has a model do so. */

import { CLIENT_METADATA_URL, KNOWN_CLIENT_ID } from "./oauth-identities.ts";

export interface Call {
  tool: string;
  arguments: Record<string, unknown>;
}

export type PlanStep =
  | {
      do: "connect" | "list" | "listResources" | "listPrompts" | "instructions" | "close";
      /** If it fails, the steps up to `close` are left out. That always holds for `connect`. */
      orClose?: boolean;
      untilSent?: boolean;
    }
  | {
      do: "call";
      /** Several calls are made together. */
      calls: Call[];
      /** A client that fails it and sends nothing may be backing off, so it is asked again. */
      untilSent?: boolean;
    }
  | { do: "readResource"; uri: string; untilSent?: boolean }
  | { do: "getPrompt"; name: string; arguments: Record<string, string>; untilSent?: boolean }
  /** With `ifFailed`, only if something in the step before did not succeed. */
  | { do: "pause"; ms: number; ifFailed?: boolean };

/** The method of each step that asks for a result: a tool's, a resource's or a prompt's. */
export const METHODS = {
  call: "tools/call",
  readResource: "resources/read",
  getPrompt: "prompts/get",
} as const;

export type Request = Extract<PlanStep, { do: keyof typeof METHODS }>;

export interface Plan {
  /** What the client is given as its timeout for a request. */
  timeoutMs: number;
  /** When the runner stops waiting for a client that has not timed out by itself. */
  patienceMs: number;
  /** The OAuth client id that the client is to use, where it cannot register. */
  clientId?: string;
  /** An HTTPS URL that the client may use as its OAuth client id. */
  clientMetadataUrl?: string;
  /** The person takes longer over a form than the client's timeout. */
  slowPerson?: boolean;
  /** The first connects, and one closes. A pause after that shows what was left open. */
  steps: PlanStep[];
}

/** Stands in a case's plan for the user's own tool, if there is one. */
export const DEFAULT_TOOL = "run_configured_test_scenario";
export const USUAL_TIMEOUT_MS = 3000;
/** In a sweep, a stall outlasts the client's timeout by this much. */
export const STALL_MARGIN_MS = 1000;
/** How long a client may back off. Circuit breakers commonly stay open for 30 or 60 seconds. */
export const LONGEST_BACKOFF_MS = 70_000;
/** The process outlives its client by this much, so that what the client left open shows. */
export const LINGER_MS = 1500;

/**
 * The messages that a plan's calls send. They differ, so no call counts as a retry of another. The
 * record notes these words, and no other argument, which ties each request to its call.
 */
const CALL_NAMES = ["first", "second", "third", "alpha", "bravo", "charlie", "delta"] as const;
type CallName = (typeof CALL_NAMES)[number];

export const callNameOf = (args: unknown): CallName | undefined =>
  CALL_NAMES.find((name) => name === Object(args).message);

export const pause = (ms: number): PlanStep => ({ do: "pause", ms });

export const call = (...names: CallName[]): PlanStep & { do: "call" } => ({
  do: "call",
  calls: names.map((message) => ({ tool: DEFAULT_TOOL, arguments: { message } })),
});

export const TOGETHER = call("alpha", "bravo", "charlie");

/**
 * A client may need a failed call to learn that it has to reconnect, and then time to do so. So it
 * is the last call that shows its recovery. The short pauses keep the calls apart in the record.
 */
export const recovery = (second: Request, third = second): PlanStep[] => [
  pause(200),
  second,
  { do: "pause", ms: 6000, ifFailed: true },
  pause(100),
  { ...third, untilSent: true },
];

export const RECOVERY = recovery(call("second"), call("third"));

/** Meets a fault that passes, and shows whether the client recovers. */
export const DEFAULT_STEPS: PlanStep[] = [call("first"), ...RECOVERY];

/** Shows whether the client offers a tool that was added meanwhile. */
export const LIST_AGAIN: PlanStep[] = [pause(300), call("first"), pause(2000), { do: "list" }];

export const LIST: PlanStep = { do: "list", orClose: true };

/** The patience has room for a probe that times out, and a fallback that does too. */
const timesOf = (timeoutMs: number) => ({ timeoutMs, patienceMs: 2 * timeoutMs + 2000 });

interface Frame
  extends Partial<Pick<Plan, "timeoutMs" | "clientId" | "clientMetadataUrl" | "slowPerson">> {
  opening?: PlanStep[];
  lingerMs?: number;
}

/** Puts `steps` between the opening and the closing that plans share. */
export const planOf = (
  steps: PlanStep[],
  {
    opening = [LIST],
    lingerMs = 0,
    timeoutMs = USUAL_TIMEOUT_MS,
    clientId,
    clientMetadataUrl,
    slowPerson,
  }: Frame = {},
): Plan => ({
  ...timesOf(timeoutMs),
  ...(clientId && { clientId }),
  ...(clientMetadataUrl && { clientMetadataUrl }),
  ...(slowPerson && { slowPerson }),
  steps: [
    { do: "connect" },
    ...opening,
    ...steps,
    { do: "close" },
    ...(lingerMs > 0 ? [pause(lingerMs)] : []),
  ],
});

/** The plan for a client that cannot register with OAuth. It takes whichever id it can use. */
export const withClientIds = (plan: Plan): Plan => ({
  ...plan,
  clientId: KNOWN_CLIENT_ID,
  clientMetadataUrl: CLIENT_METADATA_URL,
});

export interface PlanOptions extends Partial<Call> {
  /** In place of the usual timeout. A plan that gives more time than the usual keeps it. */
  timeoutMs?: number | undefined;
}

/** The plan with the user's own tool in place of the default one, and their own timeout. */
export function fitPlan(plan: Plan, { tool, arguments: args, timeoutMs }: PlanOptions = {}): Plan {
  const least = plan.timeoutMs > USUAL_TIMEOUT_MS ? plan.timeoutMs : 0;
  const own = (planned: Call): Call =>
    planned.tool === DEFAULT_TOOL
      ? { tool: tool ?? planned.tool, arguments: args ?? (tool ? {} : planned.arguments) }
      : planned;
  return {
    ...plan,
    ...timesOf(Math.max(least, timeoutMs ?? plan.timeoutMs)),
    steps: plan.steps.map((step) =>
      step.do === "call" ? { ...step, calls: step.calls.map(own) } : step,
    ),
  };
}

/** The longest that a plan can take, if its client hangs at every step. */
export const longestMs = ({ steps, patienceMs }: Plan): number =>
  steps.reduce((sum, step) => {
    if (step.do === "pause") return sum + step.ms;
    return sum + patienceMs + (step.untilSent ? LONGEST_BACKOFF_MS + patienceMs : 0);
  }, 0);
