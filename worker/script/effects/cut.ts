import * as z from "zod";
import { Cut } from "../../protocol/cut.ts";
import { defineEffect } from "../effect.ts";
import { isInBody, point } from "../fields.ts";

const how = z.enum(["end", "abort"]).describe("end: a clean end of the body. abort: a broken one.");

export const cut = defineEffect(
  z
    .strictObject({
      effect: z.literal("cut"),
      at: point.default("start"),
      how: how.default("abort"),
    })
    .describe("Ends the response early."),
  (effect) => ({
    hidesErrors: true,
    needsBody: effect.how === "end" && isInBody(effect.at),
    stop: {
      at: effect.at,
      run({ strike }) {
        strike();
        throw new Cut(effect.how);
      },
    },
  }),
);
