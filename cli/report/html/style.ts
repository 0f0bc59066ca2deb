import { markup } from "../../markup.ts";

export const STYLE = markup`
:root {
  color-scheme: light dark;
  --canvas: light-dark(#f8f7f5, #121110); --surface: light-dark(#fff, #1a1917);
  --sunken: light-dark(#f2f0ed, #242220); --line: light-dark(#e0ddd7, #35312e);
  --ink: light-dark(#1c1917, #f1eeea); --muted: light-dark(#655f58, #a9a39b);
  --tone: var(--muted); --wash: var(--sunken);
  --mono: .8125rem/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
[data-status=findings], [data-severity=high], [data-badge=high], [data-badge=mistake], [data-tone=bad] {
  --tone: light-dark(#b3231c, #ff9289); --wash: light-dark(#fdebe9, #361a18);
}
[data-severity=medium], [data-badge=medium], [data-badge=fault], [data-tone=fault] {
  --tone: light-dark(#8a4b00, #ffc45c); --wash: light-dark(#fff0cf, #352811);
}
[data-status=unjudged], [data-severity=low], [data-badge=low], [data-badge=new] {
  --tone: light-dark(#1d56b8, #8fb9ff); --wash: light-dark(#e9f0fd, #182439);
}
[data-status=clean], [data-tone=good] { --tone: light-dark(#176b3a, #6fd697); }
[data-status=unreached] { --tone: light-dark(#6b3fb5, #c4a7f7); }
[data-tone=neutral] { --tone: var(--muted); }

* { box-sizing: border-box; margin: 0; }
body {
  max-width: 64rem; margin: auto; padding: 2.5rem 1rem; overflow-wrap: anywhere;
  background: var(--canvas); color: var(--ink); font: .9375rem/1.5 system-ui, sans-serif;
}
section, footer { margin-top: 2rem; }
h1 { margin-bottom: .75rem; font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin-bottom: .5rem; font-size: 1.25rem; }
h3 { font-size: 1.0625rem; }
h1, h2, h3, strong { font-weight: 600; }
a { color: inherit; text-underline-offset: .2em; }
code, samp, pre { font: var(--mono); }
pre { padding: .5rem .75rem; border-radius: .375rem; background: var(--sunken); white-space: pre-wrap; }
summary, label { cursor: pointer; }
:focus-visible, label:has(input:focus-visible) { outline: 2px solid light-dark(#1d5fd1, #7fb0ff); outline-offset: 1px; }
header p:last-child { margin-top: .5rem; }
.muted, dt, th { color: var(--muted); font-weight: 400; }
.brand { margin-bottom: .25rem; color: light-dark(#8a4b00, #ffc45c); font-weight: 600; }
.badge {
  padding: .125rem .4375rem; border-radius: .25rem; background: var(--wash); color: var(--tone);
  font: 600 .6875rem system-ui, sans-serif; letter-spacing: .04em; text-transform: uppercase;
  vertical-align: .125em; white-space: nowrap;
}
.chip { display: inline-block; margin-right: .5rem; font: var(--mono); line-height: 1.5rem; }
.notice { margin-top: .75rem; padding: .625rem .875rem; border-radius: .375rem; background: var(--wash); white-space: pre-line; }

.share { display: flex; gap: 2px; height: .5rem; overflow: hidden; border-radius: .25rem; }
.share span { background: var(--tone); }
.tiles { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem; margin-top: .75rem; }
.tiles div { display: flex; flex-direction: column-reverse; }
.tiles dd { color: var(--tone); font-size: 1.5rem; font-weight: 600; line-height: 1.2; }

.filters, fieldset { display: flex; flex-wrap: wrap; gap: .375rem; align-items: center; }
.filters { justify-content: space-between; margin-bottom: .75rem; }
fieldset { min-width: 0; padding: 0; border: 0; }
fieldset label, select {
  padding: .25rem .75rem; border: 1px solid var(--line); border-radius: 1rem;
  background: var(--surface); color: inherit; font: inherit;
}
#findings label { text-transform: capitalize; }
fieldset input { position: absolute; opacity: 0; pointer-events: none; }
fieldset label:has(:checked) { border-color: var(--ink); box-shadow: 0 0 0 1px var(--ink); }

.finding, .list { border: 1px solid var(--line); border-radius: .5rem; background: var(--surface); }
.finding { margin-top: .75rem; padding: 1rem 1.25rem; }
.fields { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); gap: .375rem 1rem; margin-top: .75rem; }
.fields p + p { margin-top: .25rem; }

.list { overflow: hidden; }
.case { margin-top: -1px; border-top: 1px solid var(--line); }
.case > summary {
  display: grid; grid-template-columns: .5rem minmax(0, 5fr) 10rem minmax(0, 6fr); gap: 0 .75rem;
  align-items: baseline; padding: .5rem 1rem; font-size: .875rem; outline-offset: -2px;
}
.case > summary::before { content: "▸" / ""; color: var(--muted); }
.case[open] > summary::before { content: "▾" / ""; }
.case > summary:hover, .case[open] > summary { background: var(--sunken); }
.status { color: var(--tone); font-weight: 500; }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; padding: 0 1.25rem 1rem; scroll-margin-top: 5rem; }

.timeline { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: .8125rem; }
caption { padding-bottom: .25rem; font-size: .9375rem; font-weight: 600; text-align: left; }
th, td { padding: .3125rem .5rem; text-align: left; vertical-align: top; }
td { border-top: 1px solid var(--line); }
.at { width: 4.25rem; color: var(--muted); text-align: right; white-space: nowrap; }
.outcome { width: 24%; }
td.outcome { color: var(--tone); }
.outcome span { white-space: nowrap; }
.span { width: 22%; }
.span span { display: block; min-width: 3px; height: .5rem; margin-top: .375rem; border-radius: 2px; background: var(--tone); }
.step { background: var(--canvas); }
.timeline:has(.step) .request .what { padding-left: 1.25rem; }

@media (width < 44rem) {
  body { padding-top: 1.5rem; }
  h1 { font-size: 1.25rem; }
  .tiles { column-gap: 1.5rem; }
  .finding { padding: .875rem; }
  .fields { display: block; }
  .fields dt { margin-top: .5rem; font-size: .8125rem; }
  .case > summary { grid-template-columns: .5rem minmax(0, 1fr); }
  .case > summary span { grid-column: 2; }
  .body { padding: 0 .75rem 1rem; }
  th, td { padding-inline: .25rem; }
  .at { width: 3.5rem; }
  .outcome { width: 28%; }
  .span { display: none; }
}
@media print { .filters { display: none; } .finding { break-inside: avoid; } }
`;
