import * as z from "zod";
import { errorAnswer } from "../../protocol/answer.ts";
import { defineEffect } from "../effect.ts";
import { httpStatus } from "../fields.ts";
import { render, renderText } from "../template.ts";

export const error = defineEffect(
  z
    .strictObject({
      effect: z.literal("error"),
      code: z.int().default(-32603),
      message: z.string().default("Internal error"),
      data: z.unknown().optional(),
      status: httpStatus.default(200),
    })
    .describe("Answers with a JSON-RPC error. The tool does not run."),
  ({ code, message, data, status }) => ({
    replace: ({ values }) =>
      errorAnswer(status, values.incoming.id, {
        code,
        message: renderText(message, values),
        ...(data !== undefined && { data: render(data, values) }),
      }),
  }),
);
