import * as z from "zod";
import { errorAnswer } from "../../protocol/answer.ts";
import { defineEffect } from "../effect.ts";
import { httpStatus } from "../fields.ts";
import { render, renderText } from "../template.ts";

/** Those of JSON-RPC, and of the codes that MCP defines. */
const USUAL_MESSAGES = new Map([
  [-32700, "Parse error"],
  [-32600, "Invalid Request"],
  [-32601, "Method not found"],
  [-32602, "Invalid params"],
  [-32002, "Resource not found"],
  [-32020, "Header mismatch"],
  [-32021, "Missing required client capability"],
  [-32022, "Unsupported protocol version"],
  [-32042, "URL elicitation required"],
]);

export const error = defineEffect(
  z
    .strictObject({
      effect: z.literal("error"),
      code: z.int().default(-32603),
      message: z.string().optional().describe("By default, the usual one for the code."),
      data: z.unknown().optional(),
      status: httpStatus.default(200),
    })
    .describe("Answers with a JSON-RPC error. The tool does not run."),
  ({ code, message = USUAL_MESSAGES.get(code) ?? "Internal error", data, status }) => ({
    replace: ({ values }) =>
      errorAnswer(status, values.incoming.id, {
        code,
        message: renderText(message, values),
        ...(data !== undefined && { data: render(data, values) }),
      }),
  }),
);
