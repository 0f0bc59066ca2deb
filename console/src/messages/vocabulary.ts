import type { Observation, Outcome, Phase } from "../../../worker/types.ts";
import type { Tone } from "../ui/notice.tsx";

export const OUTCOMES: Record<Outcome, { name: string; tone: Tone; meaning: string }> = {
  pending: { name: "Pending", tone: "info", meaning: "The request is still open." },
  result: { name: "Result", tone: "good", meaning: "A well-formed result." },
  tool_error: { name: "Tool error", tone: "bad", meaning: "A result with isError set." },
  rpc_error: { name: "RPC error", tone: "bad", meaning: "A JSON-RPC error." },
  input_required: { name: "Input required", tone: "info", meaning: "The server asked for more." },
  accepted: { name: "Accepted", tone: "neutral", meaning: "Taken, with no response due." },
  http_error: { name: "HTTP error", tone: "bad", meaning: "A status of 300 or above." },
  malformed: { name: "Malformed", tone: "bad", meaning: "A wrong id, envelope or payload." },
  no_answer: { name: "No answer", tone: "bad", meaning: "It ended without a response." },
  refused: { name: "Refused", tone: "bad", meaning: "Misfire really refused it. Not a fault." },
};

export const PHASES: Record<Phase, string> = {
  server_discover: "Server discover",
  initialize: "Initialize",
  client_initialized: "Client initialized",
  discovery: "Discovery",
  tool_execution: "Tool execution",
  resource_read: "Resource read",
  prompt_get: "Prompt get",
  notification: "Notification",
  listen: "Listen",
  auth: "Auth",
  protocol: "Protocol",
  malformed: "Malformed",
  process: "Process",
};

export const CATEGORIES: Record<Observation["category"], string> = {
  tools: "Tools",
  resources: "Resources",
  prompts: "Prompts",
  protocol: "Protocol",
};

/**
 * The outcome gives the colour, never the status. Green is kept for an answer that nothing bent:
 * a well-formed result can still carry a failure, or come after the client has gone.
 */
export function toneOf({ outcome, faults, cancelled }: Observation): Tone {
  const { tone } = OUTCOMES[outcome];
  return tone === "good" && (faults.length > 0 || cancelled) ? "fault" : tone;
}

export const methodOf = ({ method, httpMethod }: Observation) => method ?? httpMethod;
