import { isSpecType, type Tool } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/** The SDK's validator is recursive, and overflows the stack near 1,000 levels. */
const MAX_DEPTH = 256;

const deeperThan = (depth: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((child) => deeperThan(depth - 1, child)));

/** Leaves an invalid tool out, and says so. The SDK would reject the whole list for it. */
export const invalidTools: Repair = ({ warn }) => ({
  beforeConnect({ client, transport }) {
    // Only since 2026-07-28 may a result's schema describe something other than an object.
    const fitsEra = ({ outputSchema }: Tool) =>
      !outputSchema || outputSchema.type === "object" || client.getProtocolEra() === "modern";
    mendResponses(transport, "tools/list", ({ result }) => {
      if (!Array.isArray(result.tools)) return;
      result.tools = result.tools.filter((tool) => {
        const name = JSON.stringify(tool?.name);
        if (!deeperThan(MAX_DEPTH, tool) && isSpecType.Tool(tool) && fitsEra(tool)) return true;
        warn(`The tool ${name} is left out: its definition is too deep, or not valid.`);
        return false;
      });
    });
  },
});
