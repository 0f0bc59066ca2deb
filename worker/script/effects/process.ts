import * as z from "zod";
import { MINUTE_MS } from "../../../core/limits.ts";
import { IGNORABLE } from "../../../core/stdio-orders.ts";
import { Cut } from "../../protocol/cut.ts";
import { defineEffect } from "../effect.ts";
import { milliseconds, point } from "../fields.ts";
import { renderText } from "../template.ts";

export const process = defineEffect(
  z
    .strictObject({
      effect: z.literal("process"),
      at: point.default("start"),
      stdout: z.string().default("").describe("Written as it is: end a line with \\n."),
      stderr: z.string().default(""),
      ignore: z
        .array(z.enum(IGNORABLE))
        .default([])
        .describe("eof and sigterm: the exit that it asks for is put off. input: nothing is read."),
      forMs: milliseconds.max(MINUTE_MS).default(10_000).describe("How long it ignores them."),
      exit: z.int().min(0).max(255).optional().describe("The process ends, with this code."),
    })
    .describe("On stdio, does what only a process can. On any other transport it does nothing."),
  ({ at, ignore, forMs, exit, ...texts }) => ({
    needsProcess: true,
    hidesErrors: exit !== undefined && at !== "end",
    stop: {
      at,
      async run({ process, values, strike }) {
        for (const to of ["stdout", "stderr"] as const) {
          if (texts[to] === "") continue;
          strike();
          await process?.write(to, renderText(texts[to], values));
        }
        if (ignore.length > 0 && forMs > 0) {
          strike();
          process?.order({ do: "ignore", what: ignore, forMs });
        }
        if (exit === undefined) return;
        strike();
        process?.order({ do: "exit", code: exit });
        throw new Cut("end");
      },
    },
  }),
);
