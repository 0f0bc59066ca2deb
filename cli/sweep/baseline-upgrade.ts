/** Reads a sweep's whole JSON as a baseline. That was the only form in formats 1 and 2. */

import * as z from "zod";
import type { Transport } from "../../core/codes.ts";
import { STATUSES } from "../../core/codes.ts";
import { attemptsOf } from "../attempt/result.ts";
import type { InputFile } from "../files/input-file.ts";
import { attemptSchema, conductOf, type Line, transportSchema } from "./baseline-file.ts";

const caseSchema = attemptSchema.extend({
  id: z.string(),
  params: z.record(z.string(), z.unknown()).optional(),
  script: z.object({ digest: z.string() }).optional(),
  /** Format 1 has neither of these two. */
  status: z.enum(STATUSES).optional(),
  findings: z.array(z.object({ cause: z.string() })).optional(),
  attempts: z.array(attemptSchema).min(1).optional(),
});

const reportSchema = z.object({
  transport: transportSchema,
  cases: z.array(caseSchema, {
    error: 'Give a file that "misfire sweep --baseline FILE --update-baseline" wrote.',
  }),
});

/** What a case was run with. If that has changed, so may its conduct have. */
export type Armed = Pick<z.output<typeof caseSchema>, "params" | "script">;

/** The findings of format 2 that have since been filed under another cause, by case. */
const REFILED: Record<string, Record<string, string>> = {
  "oauth.bad_callback:missing_iss": {
    trusts_a_callback_that_lacks_its_promised_iss: "trusts_a_callback_from_another_issuer",
  },
  "catalog.awkward_tool:deep_nesting": {
    loses_tools_to_one_odd_tool: "loses_tools_to_deep_nesting",
  },
  "catalog.awkward_tool:very_deep": { loses_tools_to_one_odd_tool: "loses_tools_to_deep_nesting" },
};

export function readReport(file: InputFile): {
  transport: Transport;
  cases: Record<string, Line & Armed>;
} {
  const { transport, cases } = file.parse(reportSchema);
  const lines = cases.map(({ id, params, script, findings, status, ...attempts }) => {
    const causes = findings?.map(({ cause }) => REFILED[id]?.[cause] ?? cause);
    const conduct = conductOf(attemptsOf(attempts));
    return [id, { params, script, status, findings: causes, conduct }];
  });
  return { transport, cases: Object.fromEntries(lines) };
}
