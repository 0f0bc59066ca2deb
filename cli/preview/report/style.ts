import { markup } from "../../markup.ts";

/** On top of a sweep's. The columns take the whole window, and scroll if that is too narrow. */
export const STYLE = markup`
body { max-width: none; }
header, main > :not(.wide) { max-width: 62rem; margin-inline: auto; }
.scrolls { overflow-x: auto; }
.overview { width: 100%; border-collapse: collapse; font-size: .875rem; }
.overview :is(td, thead th) { white-space: nowrap; }
.overview tbody th { min-width: 10rem; border-top: 1px solid var(--line); color: inherit; font: var(--mono); }
.overview tr > :is(:nth-child(2), :nth-child(3)) { text-align: right; font-variant-numeric: tabular-nums; }
.overview tr > :nth-child(4) { padding-left: 1.5rem; }
.state { font-weight: 400; }
[data-state=same] { color: light-dark(#176b3a, #6fd697); }
[data-state=changed] { color: var(--muted); }
[data-state=cut], [data-state=reduced], [data-state=renamed] { color: light-dark(#8a4b00, #ffc45c); font-weight: 600; }
[data-state=missing], [data-state=refused] { color: light-dark(#b3231c, #ff9289); font-weight: 600; }

.wide h3 { margin: 1.5rem 0 .5rem; }
.sides { display: flex; font-size: .875rem; }
.sides > div { flex: 1 0 19rem; padding: .75rem; scroll-margin-top: 3rem; }
.sides > div:not(:has(pre, .words)) { flex: 0 0 10rem; }
.sides > div + div { border-left: 1px solid var(--line); }
.sides > div > * + * { margin-top: .375rem; }
.sides > :target { box-shadow: inset 0 0 0 2px light-dark(#1d5fd1, #7fb0ff); }
.sides pre { font-size: .75rem; }
h4 { font-weight: 600; }
.words { white-space: pre-wrap; }
del { background: light-dark(#fdebe9, #361a18); color: light-dark(#b3231c, #ff9289); }
ins { background: light-dark(#e3f5e9, #14301f); color: light-dark(#176b3a, #6fd697); }
`;
