import { describeNoFinding, findingsOfTour, type TourStop } from "../../../findings/tour.ts";
import type { Run } from "../../../worker/types.ts";

export const STATE_WORDS: Record<TourStop["state"], string> = {
  waiting: "Not yet",
  called: "Called",
  inapplicable: "Does not apply",
  unjudged: "Could not be judged",
  clean: "Clean",
  findings: "Finding",
};

export const ON_MODELS_WORD = "This rests on the model's word.";

/** Plain text, so that nothing in a client's name can be taken for markup. */
export function tourReport(run: Run, stops: TourStop[], clients: string[]): string {
  const findings = findingsOfTour(stops).map((it) =>
    [
      `${it.severity.toUpperCase()}: ${it.title}`,
      `  In    ${it.cases.join(", ")}`,
      `  Seen  ${it.evidence}${it.onModelsWord ? ` ${ON_MODELS_WORD}` : ""}`,
      `  Why   ${it.why}`,
      `  Fix   ${it.remedy}`,
      ...(it.spec ? [`  Spec  ${it.spec}`] : []),
    ].join("\n"),
  );
  const checklist = stops.map(({ tool, case: { id }, state, reason }) =>
    `${tool}  ${id}: ${STATE_WORDS[state]}. ${reason ?? ""}`.trim(),
  );
  const names = clients.map((name) => name.replace(/\p{C}/gu, "?")).join(", ");
  const head = `Misfire's tour of ${run.createdAt}\nClient: ${names}`;
  return `${[head, ...(findings.length > 0 ? findings : [describeNoFinding(stops).text]), checklist.join("\n")].join("\n\n")}\n`;
}
