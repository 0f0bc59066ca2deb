import * as z from "zod";
import { Cut } from "../../protocol/cut.ts";
import { defineEffect } from "../effect.ts";
import { point } from "../fields.ts";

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
    stop: {
      at: effect.at,
      run() {
        throw new Cut(effect.how);
      },
    },
  }),
);
