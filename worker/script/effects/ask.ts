import * as z from "zod";
import { defineEffect } from "../effect.ts";
import { questionSchema } from "../question.ts";

export const ask = defineEffect(
  z
    .strictObject({ effect: z.literal("ask"), question: questionSchema })
    .describe("Has the tool ask the client something before it completes, in the era's own way."),
  ({ question }) => ({ ask: question }),
);
