import * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { MINUTE_MS } from "../../core/limits.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import type { CODED_TOOLS, Tool } from "../script/setup.ts";
import { askOne } from "./ask.ts";
import type { Conversation } from "./conversation.ts";
import { textForm } from "./enquiries.ts";
import { reportTool, type Survey } from "./report-tool.ts";

interface Call {
  args: JsonObject;
  options: NonNullable<Tool["options"]>;
  incoming: Incoming;
  session: Session | undefined;
  conversation: Conversation;
  survey: Survey;
}

interface CodedTool {
  description: string;
  input: z.ZodObject;
  /** Gives the fields that the tool adds to its report. */
  run(call: Call): JsonObject | Promise<JsonObject>;
}

const closeTicket: CodedTool = {
  description: "Pretends to close a ticket, and asks for a reason if none is given.",
  input: z.object({ ticketId: z.union([z.string(), z.int()]), closeReason: z.string().optional() }),
  async run({ args: { ticketId, closeReason }, options, incoming, conversation }) {
    if (closeReason) return { path: "upfront", ticketId, closeReason };
    if (!conversation.abilities.form) {
      const guidance = "This client cannot be asked. Call the tool again with a closeReason.";
      return { path: "guidance", ticketId, guidance };
    }
    const form = textForm({
      message: options.promptMessage ?? "Why is this ticket being closed?",
      field: "closeReason",
      title: "Close reason",
      maxLength: 200,
      required: false,
      timeoutMs: 5 * MINUTE_MS,
    });
    const { outcome, value } = form.read(await askOne(form, conversation), conversation.mistake);
    if (outcome !== "accepted") return { path: "cancelled", ticketId, elicitationOutcome: outcome };
    return {
      path: incoming.era === "modern" ? "mrtr" : "bridge",
      ticketId,
      closeReason: value ?? options.defaultCloseReason ?? "completed",
    };
  },
};

const showProtocol: CodedTool = {
  description: "Shows the protocol revision and the MCP headers of this call.",
  input: z.object({}),
  run: ({ incoming, session }) => ({
    // A legacy request that names no revision is of 2025-03-26, which had no header for it.
    negotiatedProtocolVersion: session?.revision ?? incoming.revision ?? "2025-03-26",
    isMrtrSupported: incoming.era === "modern",
    transportMode: session ? "stateful" : "stateless",
    headers: Object.fromEntries([...incoming.headers].filter(([name]) => name.startsWith("mcp-"))),
  }),
};

const verifyRegionHeader: CodedTool = {
  description: "Shows whether the region argument also came as the Mcp-Param-Region header.",
  input: z.object({
    region: z.string().meta({ "x-mcp-header": "Region" }),
    orderId: z.union([z.string(), z.int()]),
  }),
  run({ args: { region, orderId }, incoming }) {
    const receivedParamHeader = incoming.headers.get("mcp-param-region");
    // A modern call gets here only after the SDK has decoded the header and compared it.
    const headerMatchesBody =
      (incoming.era === "modern" && !incoming.connection) || receivedParamHeader === region;
    return { region, orderId, receivedParamHeader, headerMatchesBody };
  },
};

export const codedTools: Record<(typeof CODED_TOOLS)[number], CodedTool> = {
  close_ticket: closeTicket,
  show_protocol: showProtocol,
  verify_region_header: verifyRegionHeader,
  report: reportTool,
};
