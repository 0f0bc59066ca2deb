import { isSpecType } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/** Keeps the first tool of each name. The SDK joins the pages of a list as they come. */
export const uniqueTools: Repair = () => ({
  async around(operation) {
    const result = await operation();
    if (!isSpecType.ListToolsResult(result)) return result;
    const seen = new Set<string>();
    return {
      ...result,
      tools: result.tools.filter(({ name }) => !seen.has(name) && seen.add(name)),
    };
  },
});
