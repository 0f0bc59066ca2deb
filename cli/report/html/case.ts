import { type AttemptResult, attemptsOf, tellingAttempt } from "../../attempt/result.ts";
import { markup } from "../../markup.ts";
import type { ReportedCase } from "../model.ts";
import { describeConduct, reasonsOf, STATUS_NAMES } from "../words.ts";
import { anchorOf, badge, clauseLink, duration } from "./parts.ts";
import { timeline } from "./timeline.ts";

/** A line that opens to the whole of a case. Of several attempts, it draws the most telling. */
export function caseItem(result: ReportedCase, family: number) {
  const { id, status, findings, summary, correctClient, spec, params, reason, rerun } = result;
  const attempts = attemptsOf<AttemptResult>(result);
  const attempt = tellingAttempt(attempts) ?? result;
  const { client, facts, story } = attempt;
  const field = (name: string, value: Parameters<typeof markup>[1]) =>
    value && markup`<dt>${name}</dt><dd>${value}</dd>`;
  const unjudged = [...Map.groupBy(result.unjudged, (each) => each.reason)].map(
    ([why, alike]) =>
      markup`<p><code>${alike.map(({ code }) => code).join(", ")}</code>: ${why}</p>`,
  );
  const faults = findings.map(
    ({ severity, title, evidence }) =>
      markup`<p>${badge(severity)} <strong>${title}.</strong> ${evidence}</p>`,
  );
  const headline =
    findings.map(({ title }) => title).join("; ") ||
    reasonsOf(result)[0] ||
    describeConduct(result);
  return markup`
<details class="case" data-status="${status}" data-family="${family}">
<summary><code>${id}</code> <span class="status">${STATUS_NAMES[status]}</span> <span class="muted">${headline}</span></summary>
<div class="body" id="${anchorOf(id)}">
<dl class="fields">
${field("The case", summary)}
${field("A correct client", correctClient && markup`${correctClient} ${spec && markup`See ${clauseLink(spec)}.`}`)}
${field("Findings", faults.length > 0 && faults)}
${field("Reason", reason)}
${field("Not judged", unjudged.length > 0 && unjudged)}
${field("The server saw", story.join(" "))}
${field("The client", `${describeConduct(result)} (${duration(client.durationMs)})`)}
${field("It said", client.stderr && markup`<samp>${client.stderr}</samp>`)}
${field("Reproduce", markup`<pre>${rerun}</pre>`)}
</dl>
${timeline(attempt, attempts.length > 1 ? `Timeline of attempt ${attempts.indexOf(attempt) + 1} of ${attempts.length}` : "Timeline")}
<details><summary>Parameters and facts</summary><pre>${JSON.stringify({ params, output: client.output, facts }, null, 2)}</pre></details>
</div>
</details>`;
}
