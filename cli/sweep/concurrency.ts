import { availableParallelism } from "node:os";
import { MIB } from "../../core/limits.ts";
import type { RerunFlags } from "./rerun.ts";
import type { Sweep } from "./run.ts";

/** Twice what the driver of an official SDK takes. */
const DRIVER_BYTES = 200 * MIB;

/** How many clients a sweep runs at once. */
export function concurrencyOf(
  flags: RerunFlags & { concurrency?: number },
  hasModel: boolean,
): Pick<Sweep, "concurrency" | "driverConcurrency"> {
  const { concurrency: given, current, beforeEach, agent, transport, url, upstream } = flags;
  const cores = availableParallelism();
  // A reset would break a case under way.
  if (current || beforeEach) return { concurrency: given ?? 1, driverConcurrency: undefined };
  // A client spends about half of its time waiting, and an agent less.
  const concurrency = given ?? Math.min(16, (agent ? 1 : 2) * cores);
  // On stdio a case is judged by what the end of the client's process leaves behind.
  if (hasModel || transport === "stdio") return { concurrency, driverConcurrency: undefined };
  // Another's server has rate limits, and the user's own has other work to do.
  if ((given ?? url ?? upstream) !== undefined)
    return { concurrency, driverConcurrency: concurrency };
  const fitting = Math.floor(process.availableMemory() / DRIVER_BYTES);
  return {
    concurrency,
    driverConcurrency: Math.max(concurrency, Math.min(64, 8 * cores, fitting)),
  };
}
