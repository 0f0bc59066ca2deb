import * as z from "zod";
import { limits } from "../../../core/limits.ts";
import { verdictSchema } from "../../../core/verdict.ts";
import { route } from "./route.ts";

export const verdictsRoute = route(
  {
    method: "PUT",
    path: "/api/verdicts",
    summary: "Attach a sweep's results to its runs. They expire and are erased with the runs",
    changes: "runs",
    body: z.strictObject({
      verdicts: z.array(verdictSchema.extend({ run: z.string().max(64) })).max(100),
    }),
    maxBodyBytes: limits.scriptBodyBytes,
    response: z.object({ missing: z.array(z.string()).describe("The runs that no longer exist.") }),
  },
  ({ data: { runs } }, { body }) => ({
    missing: body().verdicts.flatMap(({ run, ...verdict }) =>
      runs.attach(run, verdict) ? [] : run,
    ),
  }),
);
