import * as z from "zod";
import { jsonObject, milliseconds, toolName } from "./fields.ts";

export const changeSchema = z
  .strictObject({
    effect: z.literal("change"),
    what: z.enum([
      "forget_sessions",
      "expire_tokens",
      "forget_clients",
      "move_issuer",
      "add_tool",
      "remove_tool",
      "rename_tool",
    ]),
    at: z.enum(["start", "ran"]).default("start").describe("Before the tool runs, or after."),
    name: toolName.optional().describe("The tool to add, remove or rename."),
    newName: toolName.optional(),
    inputSchema: jsonObject.optional().describe("Of a tool that is added, or added anew."),
    afterMs: milliseconds.default(0).describe("How long until a tool changes."),
    notify: z.int().min(0).max(100).default(1).describe("How often to say that a tool changed."),
  })
  .superRefine(({ what, name, newName }, context) => {
    const missing = (field: string, meaning: string) =>
      context.addIssue({ code: "custom", path: [field], message: `Missing. Give ${meaning}.` });
    if (what.endsWith("_tool") && !name) missing("name", `the name of the tool for ${what}`);
    if (what === "rename_tool" && !newName) missing("newName", "the tool's new name");
  })
  .describe("Changes what the server remembers.");

export type Change = z.output<typeof changeSchema>;
