/** What a sweep made of one run. The command line sends it, and it has none of the client's own text. */

import * as z from "zod";
import { BASES, SEVERITIES, STATUSES } from "./codes.ts";

const sentences = z.string().max(1000);

export const verdictSchema = z.strictObject({
  status: z.enum(STATUSES),
  findings: z
    .array(
      z.strictObject({
        cause: sentences,
        title: sentences,
        severity: z.enum(SEVERITIES),
        basis: z.enum(BASES),
        spec: z.union([z.literal(""), z.url({ protocol: /^https$/ }).max(1000)]),
        why: sentences,
        remedy: sentences,
      }),
    )
    .max(30),
});

export type Verdict = z.infer<typeof verdictSchema>;
