import type { Case, ScenarioInfo } from "../../../worker/types.ts";

/** The id of no scenario: it opens the editor on a first script. */
export const NEW_SCRIPT = "new";

export const scenarioHref = (id: string) => `/scenarios?${new URLSearchParams({ id })}`;

/** A group that is not here goes by its id. */
const GROUP_NAMES = new Map([
  ["ask", "Server questions"],
  ["auth", "Tokens"],
  ["cache", "Caching"],
  ["compat", "Compatibility"],
  ["http", "HTTP"],
  ["listen", "Listening"],
  ["oauth", "OAuth"],
  ["result", "Results"],
  ["session", "Sessions"],
  ["sse", "HTTP+SSE"],
  ["stream", "Streams"],
  ["timeout", "Timeouts"],
  ["version", "Revisions"],
]);

/** A line in a list of scenarios. */
export interface Entry {
  id: string;
  title: string;
  group: string;
  /** What else a search looks through. */
  about?: string;
  cases?: Case[];
}

export const entryOf = ({ id, title, group, summary, keywords, cases }: ScenarioInfo): Entry => ({
  id,
  title,
  group: GROUP_NAMES.get(group) ?? group,
  about: [summary, keywords, cases.map((it) => [it.id, it.summary, it.correctClient])]
    .flat(2)
    .join(" "),
  cases,
});

export const byGroup = (entries: Entry[]): [group: string, entries: Entry[]][] => [
  ...Map.groupBy(entries, ({ group }) => group),
];

export const NO_MATCH = "No scenario matches. Try a status, a method or a symptom.";
