import { hasCaller, hasMethod } from "../../../core/naming.ts";
import type { Observation } from "../../../worker/types.ts";

/** The API's own names, so that the console's URL, a read and an export share one query. */
export const FILTER_NAMES = [
  "run",
  "method",
  "outcome",
  "category",
  "phase",
  "caller",
  "from",
  "to",
] as const;

export type FilterName = (typeof FILTER_NAMES)[number];

export function filterOf(search: URLSearchParams): URLSearchParams {
  return new URLSearchParams(
    FILTER_NAMES.flatMap((name) => {
      const value = search.get(name);
      return value ? [[name, value]] : [];
    }),
  );
}

/** As the API reads it: a date alone is its whole day, and a time with no zone is in UTC. */
export function instantOf(text: string, end: "from" | "to"): number {
  const timeOfDay = end === "from" ? "00:00:00" : "23:59:59.999";
  const time = text.includes("T") ? text.replace(" ", "+") : `${text}T${timeOfDay}`;
  return Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`);
}

const TESTS: Record<FilterName, (row: Observation, value: string) => boolean> = {
  run: ({ runId }, value) => runId === value,
  method: hasMethod,
  outcome: ({ outcome }, value) => outcome === value,
  category: ({ category }, value) => category === value,
  phase: ({ phase }, value) => phase === value,
  caller: hasCaller,
  from: ({ at }, value) => Date.parse(at) >= instantOf(value, "from"),
  to: ({ at }, value) => Date.parse(at) <= instantOf(value, "to"),
};

/** The live feed is not filtered, so its rows are held here to what the API would have given. */
export const matches = (row: Observation, filter: URLSearchParams) =>
  FILTER_NAMES.every((name) => {
    const value = filter.get(name);
    return value === null || TESTS[name](row, value);
  });
