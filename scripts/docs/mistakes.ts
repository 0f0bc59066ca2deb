import { MISTAKES, type Mistake, mistakeSpec } from "../../core/mistakes.ts";
import { code, prose, table } from "./markdown.ts";

const BASES = { must: "MUST", should: "SHOULD", advice: "Advice" };

function row([name, { title, basis, clause, excuse }]: [string, Mistake]): string[] {
  const links = [
    clause.modern && `[modern](${mistakeSpec(name, "2026-07-28")})`,
    clause.legacy && `[legacy](${mistakeSpec(name, "2025-11-25")})`,
  ];
  const never = excuse ? ` **Never a finding:** ${prose(excuse)}` : "";
  return [
    code(name),
    `${prose(title)}.${never}`,
    `${BASES[basis]}: ${links.filter(Boolean).join(", ")}`,
  ];
}

export const mistakesPage = `# Mistakes

<!-- Generated from core/mistakes.ts by "npm run docs". -->

The server notes each request that breaks one of these rules, and answers it as usual. Each rule links to its clause in the eras that
have it: modern is 2026-07-28, and legacy is 2025-11-25. In a sweep a mistake becomes a [finding](findings.md), unless it
has an innocent reading that the server cannot rule out. The table is model-labelled, from those clauses.

A mistake that depends on earlier requests is not noted across a restart, and one that an earlier run could excuse is noted only at an isolated run's URL.
On 2026-07-28 a reused id or progress token is not noted, since a second client would look the same.

${table(["Code", "The client…", "Basis"], Object.entries(MISTAKES).map(row))}
`;
