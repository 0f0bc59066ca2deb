/** The second server of a sweep. It never fails, so it shows what another server's failure costs. */

import type { Call } from "./plan.ts";

export const HEALTHY_TOOL = {
  name: "ask_second_server",
  description: "Answers at once, from the server that never fails.",
  // Some model APIs refuse a schema with no properties, and the client must not be blamed for ours.
  inputSchema: { type: "object", properties: { message: { type: "string" } } },
};

export const HEALTHY_ANSWER = "the_healthy_server_answered";

export const HEALTHY_SCRIPT = {
  server: {
    tools: [{ ...HEALTHY_TOOL, result: { content: [{ type: "text", text: HEALTHY_ANSWER }] } }],
  },
};

export const HEALTHY_CALL: Call = { tool: HEALTHY_TOOL.name, arguments: {} };

export const isHealthyCall = (call: Call | undefined): boolean => call?.tool === HEALTHY_TOOL.name;
