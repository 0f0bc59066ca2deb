import { factsSchema } from "../../core/facts.ts";
import { code, prose, table } from "./markdown.ts";

const rows = Object.entries(factsSchema.shape).map(([name, { description = "" }]) => [
  code(name),
  prose(description),
]);

export const factsPage = `# Facts

<!-- Generated from core/facts.ts by "npm run docs". -->

Each run counts these about its client as requests come and go, so they outlast clearing [the record](record.md).

${table(["Fact", "Meaning"], rows)}
`;
