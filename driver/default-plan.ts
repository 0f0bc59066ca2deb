import type { Plan, Step } from "./plan.ts";

const call = (message: string): Step => ({
  do: "call",
  calls: [{ tool: "run_configured_test_scenario", arguments: { message } }],
});

/** With no `MISFIRE_PLAN`: a call that meets the fault, and another that shows the recovery. */
export const DEFAULT_PLAN: Plan = {
  timeoutMs: 3000,
  patienceMs: 8000,
  steps: [
    { do: "connect" },
    { do: "list", orClose: true },
    call("first"),
    // Long enough for a short Retry-After to pass, and then for a listening stream to open.
    { do: "pause", ms: 1750, ifFailed: true },
    { do: "pause", ms: 250 },
    call("second"),
    { do: "close" },
  ],
};
