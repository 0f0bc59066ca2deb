import type { Call, Plan, Step } from "../driver/plan.ts";

/** Stands in a case's plan for the user's own tool, if there is one. */
export const DEFAULT_TOOL = "run_configured_test_scenario";
/** A sweep's stalls last a second longer. */
const TIMEOUT_MS = 3000;

export const pause = (ms: number): Step => ({ do: "pause", ms });

/** The messages differ, so that no call of a plan is counted as a retry of another. */
export const call = (...messages: string[]): Step => ({
  do: "call",
  calls: messages.map((message) => ({ tool: DEFAULT_TOOL, arguments: { message } })),
});

/**
 * A client may need a failed call to learn that it has to reconnect, and then time to do so, or for
 * a circuit breaker to close. So it is the last call that shows its recovery.
 * The short pauses keep the calls apart in the record.
 */
export const RECOVERY: Step[] = [
  pause(200),
  call("second"),
  { do: "pause", ms: 6000, ifFailed: true },
  pause(100),
  call("third"),
];

/** Meets a fault that passes, and shows whether the client recovers. */
export const DEFAULT_STEPS: Step[] = [call("first"), ...RECOVERY];

/** The process outlives its client by this much, so that what the client left open shows. */
export const LINGER_MS = 1500;

/** Room for a probe that times out and a fallback that does too. */
const patienceFor = (timeoutMs: number) => 2 * timeoutMs + 2000;

export const LIST: Step = { do: "list", orClose: true };

interface Frame extends Partial<Pick<Plan, "timeoutMs" | "clientId">> {
  opening?: Step[];
  lingerMs?: number;
}

/** Puts `steps` between the opening and the closing that plans share. */
export const planOf = (
  steps: Step[],
  { opening = [LIST], lingerMs = 0, timeoutMs = TIMEOUT_MS, clientId }: Frame = {},
): Plan => ({
  timeoutMs,
  patienceMs: patienceFor(timeoutMs),
  ...(clientId && { clientId }),
  steps: [
    { do: "connect" },
    ...opening,
    ...steps,
    { do: "close" },
    ...(lingerMs > 0 ? [pause(lingerMs)] : []),
  ],
});

export interface PlanOptions {
  tool?: string;
  arguments?: Call["arguments"];
  timeoutMs?: number;
}

/** What a driver is to do in a case, or with no case, under a user's own script. */
export function planFor(subject?: { plan: Plan }, options: PlanOptions = {}): Plan {
  const { steps, ...settings } = subject?.plan ?? planOf(DEFAULT_STEPS, { lingerMs: LINGER_MS });
  const { tool, arguments: args, timeoutMs } = options;
  const own = (planned: Call): Call =>
    planned.tool === DEFAULT_TOOL
      ? { tool: tool ?? planned.tool, arguments: args ?? (tool ? {} : planned.arguments) }
      : planned;
  return {
    ...settings,
    ...(timeoutMs && { timeoutMs, patienceMs: patienceFor(timeoutMs) }),
    steps: steps.map((step) =>
      step.do === "call" ? { ...step, calls: step.calls.map(own) } : step,
    ),
  };
}
