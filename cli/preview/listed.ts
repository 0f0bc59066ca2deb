import * as z from "zod";
import { asObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import type { Ending, Task } from "../../core/upstream-messages.ts";

/** The parts of a tool that are meant for the model. A server's mistakes are kept, to be shown. */
const toolSchema = z.object({
  name: z.coerce.string(),
  description: z.string().optional().catch(undefined),
  inputSchema: z.unknown().optional(),
});
const listingSchema = z.object({ items: z.array(toolSchema) });
const introductionSchema = z.object({ instructions: z.string().optional() });

export type ListedTool = z.infer<typeof toolSchema>;

/** What the user's server has said since `clear`, as the bridge to it reports. */
export class ServerLog {
  instructions: string | undefined;
  /** Its first list. A later one may have changed, and is not what the agent began with. */
  tools: ListedTool[] | undefined;
  call: { params: JsonObject; ending: Ending } | undefined;
  /** Why it gave no answer to a request. */
  failure: string | undefined;

  readonly onEnding = (task: Task, ending: Ending): void => {
    if (ending.is === "failure") this.failure ??= ending.message;
    if (task.do === "forward" && task.method === "tools/call")
      this.call = { params: asObject(task.params), ending };
    if (ending.is !== "result") return;
    if (task.do === "introduce")
      this.instructions = introductionSchema.parse(ending.result).instructions || undefined;
    if (task.do === "list" && task.facet === "tools")
      this.tools ??= listingSchema.parse(withPlainNumbers(ending.result)).items;
  };

  clear(): void {
    this.tools = this.call = this.failure = undefined;
  }
}
