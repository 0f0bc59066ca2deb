import { isSpecType } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/** Leaves an invalid tool out, and says so. The SDK would reject the whole list for it. */
export const invalidTools: Repair = ({ warn }) => ({
  beforeConnect({ transport }) {
    mendResponses(transport, "tools/list", ({ result }) => {
      if (!Array.isArray(result.tools)) return;
      result.tools = result.tools.filter((tool) => {
        const name = JSON.stringify(tool?.name);
        if (isSpecType.Tool(tool)) return true;
        warn(`The tool ${name} is left out: its definition is not valid.`);
        return false;
      });
    });
  },
});
