import { CAUSES } from "../../cli/preview/causes.ts";
import { code, prose, table } from "./markdown.ts";

const rows = Object.entries(CAUSES).map(([cause, { severity, title, remedy }]) => [
  code(cause),
  severity,
  prose(title),
  prose(remedy),
]);

export const previewFindingsPage = `# What a preview finds

<!-- Generated from cli/preview/causes.ts by "npm run docs". -->

A [preview](preview.md) reports these, and whatever [a model's API refuses](model-rules.md). A refusal is high if an agent really sent it.
With no agent installed it is medium, since an agent may repair it.

${table(["Cause", "Severity", "Finding", "What you can change"], rows)}
`;
