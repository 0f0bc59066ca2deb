import { markup } from "../markup.ts";
import { describeCase, summarize } from "./describe.ts";
import type { CaseResult } from "./run.ts";

const STYLE = markup`
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .5rem; border-top: 1px solid #8885; text-align: left; vertical-align: top; overflow-wrap: anywhere; }
thead th { position: sticky; top: 0; background: Canvas; }
thead th:first-child { width: 26%; }
tbody th, pre { font: 13px/1.6 ui-monospace, monospace; }
pre { white-space: pre-wrap; }
summary { cursor: pointer; }
.unreached { color: light-dark(#666, #aaa); }
`;

/** One file that loads nothing and runs nothing. */
export function renderHtml(results: CaseResult[], changes: string[]): string {
  const changed = changes.map((change) => markup`<li>${change}</li>`);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Misfire sweep</title>
<style>${STYLE}</style>
</head>
<body>
<main>
<h1>Misfire sweep</h1>
<p>${summarize(results)}</p>
${changed.length > 0 && markup`<h2>Changed since the baseline</h2><ul>${changed}</ul>`}
<table>
<thead><tr><th scope="col">Case</th><th scope="col">What the client did</th><th scope="col">What a correct client does</th></tr></thead>
<tbody>${results.map(row)}
</tbody>
</table>
</main>
</body>
</html>
`.text;
}

function row(result: CaseResult) {
  const { id, params, reached, client, facts, story, correctClient, spec } = result;
  return markup`
<tr${!reached && markup` class="unreached"`}>
<th scope="row">${id}</th>
<td><details><summary>${describeCase(result)}</summary><p>${story.join(" ")}</p><pre>${JSON.stringify({ params, client, facts }, null, 2)}</pre></details></td>
<td>${correctClient} ${spec.startsWith("https://") && markup`<a href="${spec}" rel="noreferrer">Specification</a>`}</td>
</tr>`;
}
