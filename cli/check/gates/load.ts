import pMap from "p-map";
import { type Tried, timeoutOf } from "../bar.ts";
import { UNKNOWN_TOOL } from "../requirements/missing.ts";
import type { GateOf, Step } from "./config.ts";
import { connect, toolsOf } from "./probe.ts";
import { nameOfStep, takeStep } from "./step.ts";

const FAILS: Step["expected"] = { outcome: ["tool_error", "protocol_error"] };

/** Concurrent requests on one connection, with a failure in their midst, and one more afterwards. */
export async function load(check: GateOf<"load">): Promise<Tried> {
  const {
    steps,
    repeat,
    concurrency,
    failure = { tool: { name: UNKNOWN_TOOL, listed: false } },
  } = check;
  const connection = await connect(check);
  try {
    const stage = {
      connection,
      tools: await toolsOf(connection, check),
      timeoutMs: timeoutOf(check),
    };
    const take = async (step: Step, when = "") => {
      const taken = await takeStep(step, stage);
      return {
        ...taken,
        unmet: taken.unmet.map((reason) => `${when}${nameOfStep(step)}: ${reason}`),
      };
    };
    const queue = Array.from({ length: Math.ceil(repeat / steps.length) }, () => steps)
      .flat()
      .slice(0, repeat);
    const reasons: string[] = [];
    const fail = async () =>
      reasons.push(...(await take({ expected: FAILS, ...failure }, "the failure, ")).unmet);
    const attempts = await pMap(
      queue,
      async (step, index) => (await Promise.all([take(step), index === repeat >> 1 && fail()]))[0],
      { concurrency },
    );
    for (const step of steps.slice(0, 1))
      reasons.push(...(await take(step, "after the load, ")).unmet);
    return { attempts, reasons, alike: true };
  } finally {
    await connection.close();
  }
}
