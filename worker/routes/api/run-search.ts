import * as z from "zod";
import { wasReached } from "../../../catalog/index.ts";
import { STATUSES } from "../../../core/codes.ts";
import type { Run } from "../../account/run.ts";
import type { RunEntry } from "../../account/runs.ts";
import { route } from "./route.ts";
import { digits, runSearchSchema } from "./schemas.ts";

export const isReached = ({ definition, facts, tally }: Run): boolean =>
  wasReached(definition, { ...facts, faults: tally.scriptedFaults });

export const runSearchRoute = route(
  {
    method: "GET",
    path: "/api/runs/search",
    summary: "Runs in brief, newest first. With no filter, the newest of a group stands for it",
    query: z.strictObject({
      q: z.string().max(256).optional().describe("Words that its case, label or group must have."),
      case: z.string().max(256).optional(),
      group: z.string().max(256).optional(),
      status: z.enum(STATUSES).optional().describe("That of a sweep's verdict."),
      grouped: z
        .stringbool()
        .optional()
        .describe("Whether it is of a group, as a sweep's runs are."),
      limit: digits("Give a whole number from 1 to 100.").pipe(z.int().min(1).max(100)).default(50),
      cursor: digits("Give the nextCursor of the page before.").optional(),
    }),
    response: runSearchSchema,
  },
  ({ data: { runs } }, { query }) => {
    const { limit, cursor = Number.POSITIVE_INFINITY, ...filter } = query();
    const matching = runs.entries().filter((entry) => matches(entry, filter));
    const folds = Object.keys(filter).length === 0;
    const lines = [...Map.groupBy(matching, (entry) => (folds && entry.group) || entry).values()];
    const rest = lines.flatMap(([newest, ...others]) =>
      newest && newest.number < cursor ? { ...newest, standsFor: others.length + 1 } : [],
    );
    const page = rest.slice(0, limit);
    return {
      runs: page.flatMap(({ number, live, status, ...entry }) => {
        const run = runs.get(entry.id);
        return run ? { ...entry, current: runs.isCurrent(run), ...inBrief(run) } : [];
      }),
      total: matching.length,
      nextCursor: rest.length > limit ? String(page.at(-1)?.number) : null,
    };
  },
);

interface Filter extends Partial<Pick<RunEntry, "case" | "group" | "status">> {
  q?: string;
  grouped?: boolean;
}

function matches(entry: RunEntry, filter: Filter): boolean {
  const text = [entry.case, entry.label, entry.group].join(" ").toLowerCase();
  const words = filter.q?.toLowerCase().split(/\s+/) ?? [];
  return (
    (filter.case ?? entry.case) === entry.case &&
    (filter.group ?? entry.group) === entry.group &&
    (filter.status ?? entry.status) === entry.status &&
    (filter.grouped ?? !!entry.group) === !!entry.group &&
    words.every((word) => text.includes(word))
  );
}

function inBrief(run: Run) {
  const { definition, endedAt, facts } = run;
  return {
    createdAt: new Date(definition.createdAt).toISOString(),
    endedAt: endedAt === null ? null : new Date(endedAt).toISOString(),
    reached: isReached(run),
    verdict: run.verdict,
    requests: facts.requests,
    mistakes: Object.keys(facts.mistakes).length,
  };
}
