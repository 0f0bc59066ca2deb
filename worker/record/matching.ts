import { eq, gte, lte, type SQL, sql } from "drizzle-orm";
import { hasCaller, hasMethod } from "../../core/naming.ts";
import type { Row } from "../../core/observation.ts";
import { type Filter, filterSchema } from "./filter.ts";
import { observations as table } from "./table.ts";

/** What one part of a filter means: for the rows in D1, and for those that are still open. */
interface Meaning {
  condition: SQL;
  holds(row: Row): boolean;
}

const same = (column: "runId" | "category" | "phase" | "outcome") => (value: string) => ({
  condition: sql`${table[column]} = ${value}`,
  holds: (row: Row) => row[column] === value,
});

const MEANINGS: { [Part in keyof Required<Filter>]: (value: Required<Filter>[Part]) => Meaning } = {
  run: same("runId"),
  category: same("category"),
  phase: same("phase"),
  outcome: same("outcome"),
  from: (time) => ({ condition: gte(table.at, time), holds: ({ at }) => at >= time }),
  to: (time) => ({ condition: lte(table.at, time), holds: ({ at }) => at <= time }),
  caller: (name) => ({
    condition: callerIs(name),
    holds: (row) => hasCaller(row, name),
  }),
  method: (name) => ({
    condition: eq(sql`coalesce(${table.method}, ${table.httpMethod})`, name),
    holds: (row) => hasMethod(row, name),
  }),
};

function meaningOf<Part extends keyof Filter>(part: Part, value?: Required<Filter>[Part]) {
  return value === undefined ? [] : [MEANINGS[part](value)];
}

const PARTS = filterSchema.keyof().options;

const meaningsOf = (filter: Filter): Meaning[] =>
  PARTS.flatMap((part) => meaningOf(part, filter[part]));

export const conditionsOf = (filter: Filter): SQL[] =>
  meaningsOf(filter).map(({ condition }) => condition);

export function matching(filter: Filter, rows: Row[]): Row[] {
  const meanings = meaningsOf(filter);
  return rows.filter((row) => meanings.every(({ holds }) => holds(row)));
}

/** As `hasCaller`. */
function callerIs(name: string) {
  const rest = sql`substr(${table.caller}, length(${name}) + 2)`;
  const hasVersion = sql`instr(${table.caller}, ${`${name} `}) = 1 and ${rest} glob '*[0-9]*' and instr(${rest}, ' ') = 0`;
  return sql`(${table.caller} = ${name} or (${hasVersion}))`;
}
