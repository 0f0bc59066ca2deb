import { type CheckAttempt, repeated, type Tried, timeoutOf } from "../bar.ts";
import type { GateOf } from "./config.ts";
import { connect, toolsOf } from "./probe.ts";
import { nameOfStep, takeStep } from "./step.ts";

type Check = GateOf<"scenario">;

/** Steps in order, on a fresh connection for each attempt. The first that is unmet ends it. */
export const scenario = (check: Check): Promise<Tried> => repeated(check, () => attempt(check));

async function attempt(check: Check): Promise<CheckAttempt> {
  const connection = await connect(check);
  try {
    const timeoutMs = timeoutOf(check);
    let tools = await toolsOf(connection, check);
    let durationMs = 0;
    for (const [index, step] of check.steps.entries()) {
      // An earlier step may have added the tool.
      if (index > 0 && step.tool && !tools.some(({ name }) => name === step.tool?.name))
        tools = await connection.list("tools", { timeout: timeoutMs }).catch(() => tools);
      const taken = await takeStep(step, { connection, tools, timeoutMs });
      durationMs += taken.durationMs;
      if (taken.unmet.length === 0) continue;
      const unmet = taken.unmet.map((reason) => `steps[${index}], ${nameOfStep(step)}: ${reason}`);
      return { ...taken, unmet, durationMs };
    }
    return { observed: "all steps met", unmet: [], durationMs, stalled: false };
  } finally {
    await connection.close();
  }
}
