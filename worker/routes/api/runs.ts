import * as z from "zod";
import { limits } from "../../../core/limits.ts";
import { Problem } from "../../../core/problem.ts";
import { show } from "../../../core/validate.ts";
import type { Run } from "../../account/run.ts";
import { runUrl } from "../../account/run-url.ts";
import { tellStory } from "../../record/story.ts";
import { warningsOf } from "../../script/warnings/index.ts";
import { fitToUpstream } from "../../upstream/script.ts";
import { resolveArming } from "./arming.ts";
import { type Caller, route, streamed } from "./route.ts";
import { isReached, runSearchRoute } from "./run-search.ts";
import { armingSchema, digits, newRunSchema, previewSchema, runSchema } from "./schemas.ts";

export const runRoutes = [
  route(
    { method: "GET", path: "/api/scenario", summary: "The current run", response: runSchema },
    async (caller) => describe(await find({ ...caller, param: "current" }), caller),
  ),
  route(
    {
      method: "PUT",
      path: "/api/scenario",
      summary: "Save a scenario, and start a new current run",
      changes: "runs",
      body: armingSchema,
      maxBodyBytes: limits.scriptBodyBytes,
      response: runSchema,
    },
    async (caller, { body }) => {
      const { data } = caller;
      return describe(data.arm(await resolveArming(body(), data)), caller);
    },
  ),
  route(
    {
      method: "POST",
      path: "/api/scenario/preview",
      summary: "Check a scenario or script and get its script, arming nothing",
      body: armingSchema,
      maxBodyBytes: limits.scriptBodyBytes,
      response: previewSchema,
    },
    async ({ data }, { body }) => {
      const arming = await resolveArming(body(), data);
      const script = fitToUpstream(arming.script, data.upstream !== undefined);
      return { ...arming, script, warnings: warningsOf(script) };
    },
  ),
  route(
    {
      method: "POST",
      path: "/api/runs",
      summary: "Start an isolated run",
      changes: "runs",
      body: newRunSchema,
      maxBodyBytes: limits.scriptBodyBytes,
      response: runSchema,
      status: 201,
    },
    async (caller, { body }) => {
      const { data } = caller;
      const { label = null, group = null, ...input } = body();
      return describe(data.startRun(await resolveArming(input, data), { label, group }), caller);
    },
  ),
  route(
    {
      method: "GET",
      path: "/api/runs",
      summary: "The account's runs, newest first",
      query: z.strictObject({
        limit: digits("Give a whole number from 1.").pipe(z.int().min(1)).optional(),
      }),
      response: z.object({ runs: z.array(runSchema) }),
    },
    async (caller, { query }) => {
      const ids = caller.data.runs.ids().slice(0, query().limit);
      // Together their scripts could outgrow a Worker's memory, so runs are sent one by one.
      async function* parts() {
        let separator = "";
        yield '{"runs":[';
        for (const id of ids) {
          const run = caller.data.runs.get(id);
          if (!run) continue;
          yield separator + JSON.stringify(describe(run, caller));
          separator = ",";
        }
        yield "]}";
      }
      return streamed(parts(), { "content-type": "application/json" });
    },
  ),
  runSearchRoute,
  route(
    {
      method: "GET",
      path: "/api/runs/:id",
      summary: 'A run and its facts. The id may be "current"',
      response: runSchema,
    },
    async (caller) => describe(await find(caller), caller),
  ),
  route(
    {
      method: "DELETE",
      path: "/api/runs/:id",
      summary: "End a run and its open requests, keeping its record",
      changes: "runs",
      response: runSchema,
    },
    async (caller) => {
      const run = await find(caller);
      caller.data.runs.end(run);
      return describe(run, caller);
    },
  ),
];

async function find({ data, param }: Caller): Promise<Run> {
  const run = param === "current" ? await data.currentRun() : data.runs.get(param.slice(0, 64));
  if (run) return run;
  throw new Problem(
    404,
    "not_found",
    `There is no run ${show(param)}. It may have expired: GET /api/runs lists the others.`,
  );
}

function describe(run: Run, { account, data, origin }: Caller): z.input<typeof runSchema> {
  const { id, scenario, params, script, label, group = null, createdAt } = run.definition;
  const { facts, endedAt, tally } = run;
  const time = (at: number) => new Date(at).toISOString();
  return {
    id,
    url: runUrl(origin, account, data, run),
    scenario,
    params,
    script,
    warnings: warningsOf(script),
    label,
    group,
    current: data.runs.isCurrent(run),
    createdAt: time(createdAt),
    expiresAt: time(run.expiresAt),
    endedAt: endedAt === null ? null : time(endedAt),
    reached: isReached(run),
    rules: run.ruleCounts,
    reports: run.reports.all(),
    verdict: run.verdict,
    facts,
    story: tellStory(facts, tally.revision),
  };
}
