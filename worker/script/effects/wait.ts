import * as z from "zod";
import { sleep } from "../../sleep.ts";
import { defineEffect } from "../effect.ts";
import { milliseconds, point } from "../fields.ts";

export const wait = defineEffect(
  z
    .strictObject({
      effect: z.literal("wait"),
      ms: milliseconds,
      at: point.default("start"),
      ignoreCancel: z.boolean().default(false).describe("Carry on after the client gives up."),
    })
    .describe("Stalls the exchange."),
  ({ ms, at, ignoreCancel }) => ({
    ignoreCancel,
    stop: {
      at,
      run({ strike, stall }) {
        if (ms > 0) strike();
        return sleep(ms, stall());
      },
    },
  }),
);
