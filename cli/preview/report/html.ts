import { type Markup, markup } from "../../markup.ts";
import { baselineSection, findingCard, htmlPage } from "../../report/html/page.ts";
import { anchorOf } from "../../report/html/parts.ts";
import { describeFailure } from "../../report/words.ts";
import { ownDescription } from "../compare/changes.ts";
import { AS_LISTED, caseId, resultId } from "../findings.ts";
import type { Size } from "../size.ts";
import type { View } from "../view.ts";
import { markedJson, markedText, shortened } from "./marked.ts";
import type { Preview } from "./model.ts";
import { STYLE } from "./style.ts";
import {
  describeFailures,
  describeInstructions,
  describeSize,
  describeView,
  headlineOf,
  LEGEND,
  overview,
  sidesOf,
  stateOf,
  stateOfInstructions,
  titleOf,
  toolIn,
  toolNames,
} from "./words.ts";

/** One file that shows each tool as the server lists it, and beside it as each agent passes it on. */
export function renderHtml(preview: Preview): string {
  const { server, views, findings, notes, version, startedAt } = preview;
  const alarms = [...describeFailures(preview), describeFailure(preview)];
  const body = markup`<header>
<p class="brand">Misfire preview</p>
<h1>${headlineOf(preview)}</h1>
<pre>${server.name}</pre>
<p class="muted">${startedAt.slice(0, 16).replace("T", " ")} UTC · Misfire ${version}</p>
</header>
<main>
${alarms.map((text) => text && markup`<p class="notice" data-status="findings">${text}</p>`)}
<section id="${anchorOf(AS_LISTED)}"><h2>Tools by agents</h2>${overviewTable(preview)}${views.length > 0 && remark(LEGEND)}
${notes.map((text) => markup`<p class="notice">${text}</p>`)}</section>
${findings.length > 0 && markup`<section id="findings"><h2>Findings</h2>${findings.map(findingCard)}</section>`}
${baselineSection(preview)}
${views.length > 0 && markup`<section><h2>Agents</h2><dl class="fields">${views.map((view) => markup`<dt id="${anchorOf(view.name)}">${titleOf(view)}</dt><dd>${describeView(view)}</dd>`)}</dl></section>`}
<section class="wide"><h2>Side by side</h2>
<p class="muted">The model did not get what is <del>struck out</del>, and the agent added what is <ins>underlined</ins>.</p>
${resultRow(views)}${instructionsRow(preview)}${toolNames(preview).map((name) => toolRow(preview, name))}</section>
</main>`;
  return htmlPage(`${headlineOf(preview)} · Misfire preview`, STYLE, body);
}

const state = (word: string) => markup`<span class="state" data-state="${word}">${word}</span>`;

function overviewTable(preview: Preview) {
  const [head = [], ...rows] = overview(preview);
  const names = toolNames(preview);
  const row = ([name = "", ...cells]: string[], index: number) => {
    const label =
      index < names.length
        ? markup`<a href="#${encodeURIComponent(anchorOf(caseId(AS_LISTED, name)))}">${name}</a>`
        : name;
    return markup`<tr><th scope="row">${label}</th>${cells.map((cell) => markup`<td>${state(cell)}</td>`)}</tr>`;
  };
  return markup`<div class="list scrolls" tabindex="0" role="group" aria-label="Tools by agents"><table class="overview">
<thead><tr>${head.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead><tbody>${rows.map(row)}</tbody></table></div>`;
}

const row = (title: string, columns: (Markup | undefined)[]) =>
  markup`<article><h3>${title}</h3><div class="list scrolls sides" tabindex="0" role="group" aria-label="${title}">${columns}</div></article>`;

const column = (
  id: string | undefined,
  head: string,
  word: string,
  parts: (Markup | false | undefined)[],
) =>
  markup`<div${id && markup` id="${anchorOf(id)}"`}><h4>${head} ${state(word)}</h4>${parts}</div>`;

const remark = (text: string | undefined) =>
  text ? markup`<p class="muted">${text}</p>` : undefined;
const sizeIn = (sizes: (Size & { name: string })[], name: string) =>
  sizes
    .filter((each) => each.name === name)
    .slice(0, 1)
    .map(describeSize)[0];

function toolRow({ server, views }: Preview, name: string) {
  const listed = server.tools.find((tool) => tool.name === name);
  const sides = (
    label: string,
    size: string | undefined,
    words: Markup[],
    schema: Markup[] | undefined,
  ) => [
    markup`<p><code>${label}</code></p>`,
    remark(size),
    markup`<p class="words">${words}</p>`,
    schema && markup`<pre>${schema}</pre>`,
  ];
  const { description = "", inputSchema } = listed ?? {};
  const own = sides(
    name,
    sizeIn(server.size.tools, name),
    markedText(description, description),
    markedJson(inputSchema, inputSchema),
  );
  const others = views.map((view) => {
    const tool = toolIn(view, name);
    if (!tool) return undefined;
    const { offer, listed } = tool;
    const head = [caseId(view.name, name), view.name, stateOf(tool)] as const;
    if (!offer) return column(...head, [remark("The model cannot reach this tool.")]);
    if (offer.isTooLong)
      return column(...head, [remark("Its definition is too long for the search's answer.")]);
    if (stateOf(tool) === "same")
      return column(...head, [markup`<p><code>${offer.name}</code></p>`]);
    const words = markedText(
      listed.description ?? "",
      ownDescription(offer, view.instructions?.sent),
    );
    const schema = offer.inputSchema
      ? markedJson(listed.inputSchema, offer.inputSchema)
      : undefined;
    const type =
      offer.inCode &&
      markup`<details><summary>We read this schema back from the text that the model got</summary><pre>${shortened(offer.description ?? "")}</pre></details>`;
    return column(...head, [
      ...sides(offer.name, sizeIn(view.size.tools, name), words, schema),
      type,
    ]);
  });
  return row(name, [listed && column(caseId(AS_LISTED, name), "The server", "", own), ...others]);
}

function instructionsRow({ server: { instructions: sent, size }, views }: Preview) {
  if (!sent) return undefined;
  const words = (told: string) => markup`<p class="words">${markedText(sent, told)}</p>`;
  return row("The server's instructions", [
    column(undefined, "The server", "", [remark(describeSize(size.instructions)), words(sent)]),
    ...views.map((view) =>
      column(undefined, view.name, stateOfInstructions(view), [
        remark(describeInstructions(view)),
        words(view.instructions?.told ?? ""),
      ]),
    ),
  ]);
}

/** Each agent made a call of its own, so the server may have told each something else. */
function resultRow(views: View[]) {
  const columns = views.flatMap(({ name, result }) => {
    if (!result) return [];
    const { sent, told } = sidesOf(result, Number.POSITIVE_INFINITY);
    return column(resultId(name, result.tool), name, "", [
      markup`${remark("The server sent")}<pre>${shortened(sent)}</pre>`,
      markup`${remark("The model was told")}<pre>${shortened(told)}</pre>`,
    ]);
  });
  return columns.length > 0 && row(`The result of ${views[0]?.result?.tool}`, columns);
}
