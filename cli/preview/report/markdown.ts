import { bullets, codeBlock, findingSection, table, text } from "../../report/markdown.ts";
import { describeBaseline, describeFailure } from "../../report/words.ts";
import type { View } from "../view.ts";
import type { Preview } from "./model.ts";
import {
  describeFailures,
  describeView,
  differencesOf,
  headlineOf,
  overview,
  sidesOf,
  titleOf,
} from "./words.ts";

const MAX_RESULT_CHARACTERS = 2000;

/** For a job summary or a bug report. */
export function renderMarkdown(preview: Preview): string {
  const { server, views, findings, notes, version, startedAt } = preview;
  const baseline = describeBaseline(preview);
  const blocks = [
    `# Misfire preview of ${text(server.name)}`,
    `**${headlineOf(preview)}**`,
    ...[...describeFailures(preview), describeFailure(preview)].map((it) => it && `> ${text(it)}`),
    table(overview(preview)),
    ...findings.map(findingSection),
    ...views.flatMap(viewSection),
    ...(baseline ? ["## Baseline", text(baseline.headline), bullets(baseline.lines)] : []),
    "## Notes",
    bullets(notes),
    `Previewed by Misfire ${version} at ${startedAt}.`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function viewSection(view: View): string[] {
  const sides = view.result && sidesOf(view.result, MAX_RESULT_CHARACTERS);
  return [
    `## ${text(titleOf(view))}`,
    text(describeView(view)),
    bullets(differencesOf(view).map(({ subject, changes }) => `${subject}: ${changes.join("; ")}`)),
    ...(sides
      ? [
          "The server sent:",
          codeBlock(sides.sent, "json"),
          "The model was told:",
          codeBlock(sides.told, "text"),
        ]
      : []),
  ];
}
