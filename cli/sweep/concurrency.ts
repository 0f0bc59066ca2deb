import { availableParallelism } from "node:os";
import { MIB } from "../../core/limits.ts";
import type { RerunFlags } from "./rerun.ts";

/** Twice what the driver of an official SDK takes. */
const DRIVER_BYTES = 200 * MIB;

/** How many clients a sweep runs at once. */
export function concurrencyOf(
  flags: RerunFlags & { concurrency?: number },
  isPooled: boolean,
): number {
  const { concurrency: given, current, beforeEach, agent, transport, url, upstream } = flags;
  if (given !== undefined) return given;
  // A reset would break a case under way.
  if (current || beforeEach) return 1;
  const cores = availableParallelism();
  // A client spends about half of its time waiting, and an agent less.
  const usual = Math.min(16, (agent ? 1 : 2) * cores);
  // On stdio each case starts two processes. Another's server has rate limits, and the user's own
  // has other work to do.
  if (!isPooled || transport === "stdio" || (url ?? upstream) !== undefined) return usual;
  const fitting = Math.floor(process.availableMemory() / DRIVER_BYTES);
  return Math.max(usual, Math.min(64, 8 * cores, fitting));
}
