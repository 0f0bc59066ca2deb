import * as z from "zod";
import { defineEffect } from "../effect.ts";
import { point } from "../fields.ts";

const how = z.enum(["end", "abort"]).describe("end: a clean end of the body. abort: a broken one.");

/** Thrown to end a response early. */
export class Cut extends Error {
  constructor(readonly how: "end" | "abort") {
    super("The script cut this response");
  }
}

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
