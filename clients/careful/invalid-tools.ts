import { isSpecType } from "@modelcontextprotocol/client";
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
  beforeConnect({ transport }) {
    mendResponses(transport, "tools/list", ({ result }) => {
      if (!Array.isArray(result.tools)) return;
      result.tools = result.tools.filter((tool) => {
        const name = JSON.stringify(tool?.name);
        if (!deeperThan(MAX_DEPTH, tool) && isSpecType.Tool(tool)) return true;
        warn(`The tool ${name} is left out: its definition is too deep, or not valid.`);
        return false;
      });
    });
  },
});
