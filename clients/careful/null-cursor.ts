import type { Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/** Takes a `nextCursor` of null for the end of a list. The SDK would reject the whole page for it. */
export const nullCursor: Repair = () => ({
  beforeConnect({ transport }) {
    for (const facet of ["tools", "resources", "resources/templates", "prompts"]) {
      mendResponses(transport, `${facet}/list`, ({ result }) => {
        if (result.nextCursor === null) delete result.nextCursor;
      });
    }
  },
});
