/** How real clients, agents and gateways did. `known/` has a file for each, which the docs and the console show. */

import type { Status } from "../core/codes.ts";
import { BASES, type Basis, SEVERITIES, type Transport } from "../core/codes.ts";
import type { Finding } from "../findings/finding.ts";

export const STATUS_WORDS: Record<Status, string> = {
  findings: "With findings",
  clean: "Clean",
  unjudged: "Could not be judged",
  unreached: "Not reached",
  inapplicable: "Does not apply",
};

export const KINDS = ["client", "agent", "gateway"] as const;

interface KnownCause
  extends Pick<Finding, "title" | "severity" | "basis" | "spec" | "why" | "remedy" | "evidence"> {
  /** The case that gave the evidence. */
  example: string;
}

/** The console's results.json. */
export interface Results {
  /** A sweep that has another than that of its kind is stale. */
  digests: Record<Known["kind"], string>;
  sweeps: Known[];
}

export interface Known {
  id: string;
  title: string;
  /** What a sentence calls it, before its version. */
  name: string;
  /** What it is, and how it was set up, for a reader who does not know it. */
  about: string;
  kind: (typeof KINDS)[number];
  transport: Transport;
  /** Its place among the columns of its table. */
  place: number;
  version: string;
  /** The day of the sweep. */
  date: string;
  /** Of the cases and the judge that gave these results. See publish/digest.ts. */
  digest: string;
  /** Those in which it made a call that succeeded. */
  revisions: string[];
  /** What else its results depend on, by the heading that a table gives it. */
  setting: Record<string, string>;
  causes: Record<string, KnownCause>;
  /** The causes that each case showed, or why it has none. A case that was not swept is absent. */
  cases: Record<string, string[] | Exclude<Status, "findings">>;
}

export function statusOf({ cases }: Known, id: string): Status | undefined {
  const result = cases[id];
  return Array.isArray(result) ? "findings" : result;
}

export const countOf = (known: Known, status: Status): number =>
  Object.keys(known.cases).filter((id) => statusOf(known, id) === status).length;

export const casesWith = ({ cases }: Known, cause: string): string[] =>
  Object.keys(cases).filter((id) => Array.isArray(cases[id]) && cases[id].includes(cause));

export const columnsOf = (all: Known[], kind: Known["kind"], transport: Transport): Known[] =>
  all
    .filter((known) => known.kind === kind && known.transport === transport)
    .sort((a, b) => a.place - b.place);

export interface CauseRow extends Pick<KnownCause, "title" | "severity"> {
  cause: string;
  /** Strongest first. A rule may be in only some of the revisions that these clients speak. */
  bases: Basis[];
  /** The case that shows its most common form. */
  example: string;
  /** For each column, how many cases showed it. Undefined if none that could was judged. */
  counts: (number | undefined)[];
}

/** A title may end in what one case does, such as "whose lines end with CR", which is not true of every client. */
function sharedStart(title: string, forms: KnownCause[]): string | undefined {
  const words = title.split(" ");
  const end = words.findIndex((word, at) => forms.some((it) => it.title.split(" ")[at] !== word));
  return end >= 3 ? words.slice(0, end).join(" ") : undefined;
}

/** One row for each cause, the worst and then the most widespread first. */
export function causeRows(columns: Known[]): CauseRow[] {
  const causes = new Set(columns.flatMap((known) => Object.keys(known.causes)));
  const rows = [...causes].flatMap((cause): CauseRow | [] => {
    const shown = columns.flatMap((known) => casesWith(known, cause));
    const times = (id: string) => shown.filter((other) => other === id).length;
    const forms = columns.flatMap((known) => known.causes[cause] ?? []);
    const [about] = forms.toSorted((a, b) => times(b.example) - times(a.example));
    if (!about) return [];
    const wasJudged = (known: Known) =>
      shown.some((id) => ["findings", "clean"].includes(statusOf(known, id) ?? ""));
    return {
      cause,
      title: sharedStart(about.title, forms) ?? about.title,
      severity: about.severity,
      bases: BASES.filter((basis) => columns.some((known) => known.causes[cause]?.basis === basis)),
      example: about.example,
      counts: columns.map((known) =>
        wasJudged(known) ? casesWith(known, cause).length : undefined,
      ),
    };
  });
  const rank = ({ severity }: CauseRow) => SEVERITIES.indexOf(severity);
  const spread = ({ counts }: CauseRow) => counts.filter(Boolean).length;
  return rows.sort((a, b) => rank(a) - rank(b) || spread(b) - spread(a));
}
