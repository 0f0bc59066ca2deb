import { SECTIONS } from "../../cli/check/requirements/index.ts";
import {
  type Defect,
  findingOf,
  type Requirement,
} from "../../cli/check/requirements/requirement.ts";
import { BASIS_NAMES } from "../../core/codes.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";
import { code, prose, table } from "./markdown.ts";

const LAST_LEGACY = "2025-11-25";
const TRANSPORT_NAMES = { http: "HTTP", stdio: "stdio" };

function row(defect: Defect & Partial<Requirement>): string[] {
  const { title, on, era, since } = defect;
  const { cause, basis, spec, severity } = findingOf(
    defect,
    [],
    era === "legacy" ? LAST_LEGACY : MODERN_REVISION,
  );
  const where = [
    on && TRANSPORT_NAMES[on],
    (era === "modern" || since) && `since ${since ?? MODERN_REVISION}`,
    era === "legacy" && `until ${LAST_LEGACY}`,
  ];
  return [
    code(cause),
    prose(title),
    where.filter(Boolean).join(", "),
    spec ? `[${BASIS_NAMES[basis]}](${spec})` : BASIS_NAMES[basis],
    severity,
  ];
}

const sections = Object.entries(SECTIONS).map(
  ([name, defects]) =>
    `## ${name}\n\n${table(["Cause", "The server…", "Only on", "Basis", "Severity"], defects.map(row))}`,
);

export const serverRequirementsPage = `# What a server is checked for

<!-- Generated from cli/check/requirements by "npm run docs". -->

These are the findings that [a check of a server](servers.md) can give, beside those about what a model's API refuses. The basis is
that of the newest revision that has the rule, and a report gives the one for the revision in which it saw the defect. A MUST, a crash
and a hang fail a gate. The table is model-labelled, from the clauses that it links to.

${sections.join("\n\n")}
`;
