import type { ScenarioInfo } from "../../worker/types.ts";
import { matchesCase } from "../arming.ts";
import { UserError } from "../errors.ts";
import { serverCommand, type TargetOptions, withServer } from "../target.ts";
import { print, printJson, printTable } from "../terminal.ts";

export const scenarios = serverCommand("scenarios")
  .description("list the scenarios, or describe some in full")
  .argument("[glob]", 'an id, or a pattern such as "stream.*"')
  .option("--json", "print them as the API gives them")
  .action(async (glob: string | undefined, options: TargetOptions & { json?: boolean }) => {
    const all = await withServer(options, "running", ({ api }) => api.scenarios());
    const found = all.filter(({ cases }) => cases.some(({ id }) => matchesCase(id, glob ?? "*")));
    if (found.length === 0) {
      throw new UserError(`No scenario matches "${glob}". Leave it out to list them all.`);
    }
    if (options.json) return printJson({ scenarios: found }, 2);
    if (glob !== undefined) return found.forEach(describe);
    printTable(found.map(({ id, summary }) => [id, summary]));
    print("\nmisfire scenarios ID gives a scenario's parameters and cases.");
  });

function describe({ id, title, summary, revisions, defaults, paramsSchema, cases }: ScenarioInfo) {
  print(`${id}: ${title}\n${summary}\nRevisions: ${revisions.join(", ")}\n`);
  const properties: Record<string, { description?: string }> = Object(paramsSchema.properties);
  const parameters = Object.entries(properties).map(([name, { description = "" }]) => [
    name,
    JSON.stringify(defaults[name]) ?? "",
    description,
  ]);
  if (parameters.length > 0) {
    printTable([["PARAMETER", "DEFAULT", "MEANING"], ...parameters]);
    print();
  }
  printTable([
    ["CASE", "WHAT THE SERVER DOES", "LOOKS FOR", "WHAT A CORRECT CLIENT DOES"],
    ...cases.map((each) => [
      each.id,
      each.summary,
      [...new Set(each.expectations.map(({ code }) => code))].join(", "),
      each.correctClient,
    ]),
  ]);
  print();
}
