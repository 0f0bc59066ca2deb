import type { Repair } from "./repair.ts";

/**
 * Fails a call whose structured content has an integer that `JSON.parse` may have rounded. The SDK
 * has parsed it by the time that anything else sees it, so its digits cannot be had back.
 */
export const bigNumbers: Repair = () => ({
  call: (next) => async (client, params, options) => {
    const result = await next(client, params, options);
    if (!mayBeRounded(result.structuredContent)) return result;
    throw new Error(
      `${params.name} has run, and its result has an integer that is too large to read.`,
    );
  },
});

/** A number past 64 bits is a measure and no id, so its last digits do not matter. */
function mayBeRounded(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) >= 2 ** 53 && Math.abs(value) <= 2 ** 64;
  return typeof value === "object" && value !== null && Object.values(value).some(mayBeRounded);
}
