import { BASIS_NAMES, SEVERITIES, STATUSES, type Status } from "../../../core/codes.ts";
import { type Markup, markup } from "../../markup.ts";
import { describeSightings } from "../elsewhere.ts";
import type { Report, ReportedFinding } from "../model.ts";
import {
  describeBaseline,
  describeFailure,
  describeFindings,
  NO_WIRE,
  remedyOf,
  STATUS_NAMES,
} from "../words.ts";
import { caseItem } from "./case.ts";
import { badge, caseLink, clauseLink, duration } from "./parts.ts";
import { STYLE } from "./style.ts";

const MAX_CASE_LINKS = 8;

/** One file that loads nothing and runs nothing, so that anyone can open it. Its filters are CSS. */
export function renderHtml(report: Report): string {
  const { findings, cases, command, version, startedAt, durationMs } = report;
  const families = [...new Set(cases.map(({ id }) => familyOf(id)))];
  const items = cases.map((each) => caseItem(each, families.indexOf(familyOf(each.id))));
  const body = markup`<header>
<p class="brand">Misfire sweep</p>
<h1>${report.stopped ? "The sweep stopped" : describeFindings(report)}</h1>
<pre>${command}</pre>
<p class="muted">${startedAt.slice(0, 16).replace("T", " ")} UTC · ${duration(durationMs)} · Misfire ${version}</p>
</header>
<main>
${summary(report)}
${
  findings.length > 0 &&
  markup`<section id="findings"><h2>Findings</h2>${severityFilter(report)}${findings.map(findingCard)}</section>`
}
${baselineSection(report)}
<section id="cases">
<h2>Cases</h2>
${caseFilters(report, families)}
<div class="list">${items}</div>
</section>
</main>
<footer class="muted">Misfire is an MCP server that fails on command. Each case put one fault or condition in the client's way.</footer>`;
  return htmlPage(
    `${describeFindings(report)} · Misfire sweep`,
    filterRules(families).flat(),
    body,
  );
}

/** `style` is added to that of every report. */
export const htmlPage = (title: string, style: Markup | Markup[], body: Markup): string =>
  markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}${style}</style>
</head>
<body>
${body}
</body>
</html>
`.text;

const familyOf = (id: string) => id.split(/[.:]/)[0] ?? id;

function summary(report: Report) {
  const { totals, stopped, notRun, notes } = report;
  const shown = Object.entries(totals).filter(([, count]) => count > 0);
  const tile = (status: Status) =>
    markup`<div data-status="${status}"><dt>${STATUS_NAMES[status]}</dt><dd>${totals[status]}</dd></div>`;
  const alarms = [
    stopped?.message,
    notRun.length > 0 && `Not run: ${notRun.join(", ")}.`,
    describeFailure(report),
  ];
  return markup`<section aria-label="Summary of the cases">
<div class="share" aria-hidden="true">${shown.map(([status, count]) => markup`<span data-status="${status}" style="flex:${count}"></span>`)}</div>
<dl class="tiles">${(["findings", "clean", "unjudged", "unreached", "inapplicable"] as const).map(tile)}</dl>
${alarms.map((text) => text && markup`<p class="notice" data-status="findings">${text}</p>`)}
${notes.map((text) => markup`<p class="notice">${text}</p>`)}
</section>`;
}

export function findingCard(finding: ReportedFinding) {
  const { severity, title, code, cases, evidence, why, basis, spec, rerun, context, wire } =
    finding;
  const elsewhere = describeSightings(finding.knownIn);
  const [first, rest] = [cases.slice(0, MAX_CASE_LINKS), cases.slice(MAX_CASE_LINKS)];
  return markup`
<article class="finding" data-severity="${severity}">
<h3>${badge(severity)} ${title} ${finding.new === true && badge("new")}</h3>
<dl class="fields">
${context?.fault && markup`<dt>What the server did</dt><dd>${context.fault}</dd>`}
<dt>What happened</dt><dd>${evidence}</dd>
${context?.expected && markup`<dt>What a correct client does</dt><dd>${context.expected}</dd>`}
<dt>Why it matters</dt><dd>${why}</dd>
<dt>What to do</dt><dd>${remedyOf(finding)}</dd>
${elsewhere && markup`<dt>Known elsewhere</dt><dd>${elsewhere}</dd>`}
<dt>Basis</dt><dd>${BASIS_NAMES[basis]}${spec && markup` · ${clauseLink(spec)}`} <code class="muted">${code}</code></dd>
<dt>Seen in</dt><dd>${first.map(caseLink)}${rest.length > 0 && markup`<details><summary>${rest.length} more</summary>${rest.map(caseLink)}</details>`}</dd>
${context && markup`<dt>On the wire</dt><dd>${wire ? markup`<details><summary>Requests and responses</summary><pre>${wire}</pre></details>` : NO_WIRE}</dd>`}
<dt>Reproduce</dt><dd><pre>${rerun}</pre></dd>
</dl>
</article>`;
}

export function baselineSection(report: Pick<Report, "baseline" | "failOn">) {
  const baseline = describeBaseline(report);
  return (
    baseline &&
    markup`<section><h2>Baseline</h2><p>${baseline.headline}</p><ul>${baseline.lines.map((line) => markup`<li>${line}</li>`)}</ul></section>`
  );
}

function severityFilter({ findings }: Report) {
  const choices = SEVERITIES.map((value) => ({
    value,
    name: value,
    count: findings.filter(({ severity }) => severity === value).length,
  }));
  return markup`<div class="filters">${radios("Severity", choices)}</div>`;
}

function caseFilters({ totals }: Report, families: string[]) {
  const choices = STATUSES.map((value) => ({
    value,
    name: STATUS_NAMES[value],
    count: totals[value],
  }));
  const options = families.map((name, index) => markup`<option value="${index}">${name}</option>`);
  return markup`<div class="filters">${radios("Result", choices)}
<label class="family">Group <select><option>All</option>${options}</select></label></div>`;
}

function radios(legend: string, choices: { value: string; name: string; count: number }[]): Markup {
  const all = {
    value: "all",
    name: "All",
    count: choices.reduce((sum, { count }) => sum + count, 0),
  };
  const inputs = [all, ...choices.filter(({ count }) => count > 0)].map(
    ({ value, name, count }) =>
      markup`<label><input type="radio" name="${legend}" value="${value}"${value === "all" && markup` checked`}> ${name} <span class="muted">${count}</span></label>`,
  );
  return markup`<fieldset aria-label="${legend}">${inputs}</fieldset>`;
}

/** A case that a link leads to shows, whatever the filters say. */
function filterRules(families: string[]) {
  const hide = (within: string, item: string, attribute: string) => (value: string | number) =>
    markup`#${within}:has([value="${value}"]:checked) .${item}:not([data-${attribute}="${value}"], :has(:target)) { display: none; }\n`;
  return [
    SEVERITIES.map(hide("findings", "finding", "severity")),
    STATUSES.map(hide("cases", "case", "status")),
    [...families.keys()].map(hide("cases", "case", "family")),
  ];
}
