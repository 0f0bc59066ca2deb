import { VALUES } from "../../catalog/axes.ts";
import { code, prose, table } from "./markdown.ts";

const rows = [...VALUES].map(([name, { axis, about, requires = [], httpOnly }]) => [
  code(name),
  prose(about),
  axis,
  requires.map(code).join(", "),
  httpOnly ? "No" : "Yes",
]);

export const mixValuesPage = `# The values of a mix

<!-- Generated from catalog/axes.ts by "npm run docs". -->

A [mix](mixes.md) has at most one value of each axis. \`priming\` is legal on 2025-11-25, and the earlier revisions do not speak of it.

${table(["Value", "Meaning", "Axis", "Implies", "On stdio"], rows)}
`;
