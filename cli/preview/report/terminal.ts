import { styleText } from "node:util";
import { paragraph, printFindings } from "../../report/terminal.ts";
import { describeBaseline, describeFailure, listSome } from "../../report/words.ts";
import { clip, inertLine, inertLines, note, printTable } from "../../terminal.ts";
import type { View } from "../view.ts";
import type { Preview } from "./model.ts";
import {
  describeFailures,
  describeView,
  differencesOf,
  headlineOf,
  LEGEND,
  overview,
  sidesOf,
  titleOf,
} from "./words.ts";

const MAX_NAME_CHARACTERS = 40;
const MAX_SUBJECTS = 20;
const MAX_CHANGES = 8;
const MAX_RESULT_CHARACTERS = 400;
const SEE_ALL = "For all of them, add --html FILE.";

/** One table of tools by agents, and then only the differences and the findings. */
export function printPreview(preview: Preview): void {
  printTable(
    overview(preview).map(([name = "", ...rest]) => [clip(name, MAX_NAME_CHARACTERS), ...rest]),
  );
  if (preview.views.length > 0) printBlock(paragraph(LEGEND, "", ""));
  for (const view of preview.views) printBlock(viewLines(view));
  printBlock(preview.notes.flatMap((text) => paragraph(text)));
  printBlock([styleText("bold", headlineOf(preview))]);
  printFindings(preview.findings);

  const baseline = describeBaseline(preview);
  if (baseline)
    printBlock([
      inertLine(baseline.headline),
      ...baseline.lines.flatMap((line) => paragraph(line, "  ", "    ")),
    ]);
  printBlock(paragraph(describeFailure(preview) ?? ""));
  for (const text of describeFailures(preview)) note(`\n${inertLines(text)}`);
}

function printBlock(lines: string[]) {
  if (lines.length > 0) console.log(`\n${lines.join("\n")}`);
}

function viewLines(view: View): string[] {
  const differences = differencesOf(view);
  const item = (text: string) => paragraph(text, "    ", "      ");
  const section = (subject: string, lines: string[]) => [
    ...paragraph(subject, "  ", "  "),
    ...lines.flatMap(item),
  ];
  const rest = differences.slice(MAX_SUBJECTS).map(({ subject }) => subject);
  const sides = view.result && sidesOf(view.result, MAX_RESULT_CHARACTERS);
  return [
    styleText("bold", inertLine(titleOf(view))),
    ...paragraph(describeView(view), "  "),
    ...differences.slice(0, MAX_SUBJECTS).flatMap(({ subject, changes }) => {
      const more = changes.length - MAX_CHANGES;
      return section(
        subject,
        more > 1 ? [...changes.slice(0, MAX_CHANGES), `and ${more} more. ${SEE_ALL}`] : changes,
      );
    }),
    ...(rest.length > 0 ? paragraph(`${listSome(rest, 1)} differ too. ${SEE_ALL}`, "  ") : []),
    ...(sides
      ? section(`The result of ${view.result?.tool}`, [
          `The server sent: ${sides.sent}`,
          `The model was told: ${sides.told}`,
        ])
      : []),
  ];
}
