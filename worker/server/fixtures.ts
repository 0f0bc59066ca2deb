import type { JsonObject } from "../../core/json.ts";
import type { Rule } from "../script/schema.ts";

/** The resources and prompts that every run has. */

export interface Resource {
  name: string;
  uri: string;
  description?: string;
  mimeType?: string;
  /** Of a script's own. */
  contents?: JsonObject[];
}

export interface Prompt {
  name: string;
  description?: string | undefined;
  arguments?: { name: string; description: string; required: boolean }[];
  /** Of a script's own. */
  messages?: JsonObject[];
}

export const resource = (name: string, path: string, description: string): Resource => ({
  name,
  uri: `test://resources/${path}`,
  description,
  mimeType: "text/plain",
});

export const RESOURCES = [
  resource("valid_resource", "valid", "Plain text."),
  resource(
    "invalid_resource",
    "invalid",
    "Its contents have no uri, and a blob that is not base64.",
  ),
];

export const PROMPTS: Prompt[] = [
  {
    name: "valid_prompt",
    description: "One user message that names the topic.",
    arguments: [{ name: "topic", description: "What to write about.", required: false }],
  },
  { name: "invalid_prompt", description: "Its message has no role, and content of no known type." },
];

/** The two invalid ones are healthy answers, altered like any other. */
export const ALWAYS_ON_RULES: Rule[] = [
  {
    when: { method: "resources/read", name: "test://resources/invalid", times: "always" },
    do: [{ effect: "edit", set: { "/result/contents/0": { blob: "this is not base64!" } } }],
  },
  {
    when: { method: "prompts/get", name: "invalid_prompt", times: "always" },
    do: [{ effect: "edit", set: { "/result/messages/0": { content: { type: "unknown_type" } } } }],
  },
];
