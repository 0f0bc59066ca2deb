// Writes the pages of the manual that come from definitions. With --check, fails if one is stale.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { factsPage } from "./docs/facts.ts";
import { agentResultsPage, clientResultsPage, gatewayResultsPage } from "./docs/known.ts";
import { mistakesPage } from "./docs/mistakes.ts";
import { mixValuesPage } from "./docs/mix-values.ts";
import { modelRulesPage } from "./docs/model-rules.ts";
import { previewFindingsPage } from "./docs/preview-findings.ts";
import { scenariosPage } from "./docs/scenarios.ts";
import { serverRequirementsPage } from "./docs/server-requirements.ts";

const PAGES = {
  "docs/scenarios.md": scenariosPage,
  "docs/mix-values.md": mixValuesPage,
  "docs/facts.md": factsPage,
  "docs/preview-findings.md": previewFindingsPage,
  "docs/mistakes.md": mistakesPage,
  "docs/server-requirements.md": serverRequirementsPage,
  "docs/model-rules.md": modelRulesPage,
  "docs/client-results.md": clientResultsPage,
  "docs/agent-results.md": agentResultsPage,
  "docs/gateway-results.md": gatewayResultsPage,
};

for (const [page, text] of Object.entries(PAGES)) {
  const file = join(import.meta.dirname, "..", page);
  if (!process.argv.includes("--check")) {
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`${page} is stale. Run "npm run docs", and commit it.`);
    process.exitCode = 1;
  }
}
