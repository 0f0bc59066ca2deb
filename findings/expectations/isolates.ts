import { HEALTHY_ANSWER, HEALTHY_TOOL } from "../../core/healthy.ts";
import { USUAL_TIMEOUT_MS } from "../../core/plan.ts";
import {
  broken,
  type Expectation,
  type FindingText,
  met,
  type Terms,
  unknown,
} from "../expectation.ts";
import { describeFailure } from "../failure.ts";
import { namesFor } from "../tools.ts";
import { hasFailed, resultText, type Step, type Transcript } from "../transcript.ts";
import { seconds } from "../words.ts";

const findingOf = ({ about = "another server's failure", cause }: Terms): FindingText => ({
  cause: cause ?? "not_isolated",
  severity: "high",
  title: `Loses a healthy server's tools to ${about}`,
  why: "Users connect several servers, and one of them is often down. They then lose all the others too.",
  remedy: "Handle each server by itself, so that nothing waits for another or fails with it.",
});

export const isolates: Expectation = {
  says: "Keeps the tools of a second, healthy server listed, and gets their answers promptly",
  code: "no_isolation",
  needs: ["outcomes", "tools"],
  check(transcript, terms) {
    const { steps, healthyCalls = [], crash, unfinished } = transcript;
    if (crash) return undefined;
    const finding = findingOf(terms);
    const lead = terms.summary ? `${terms.summary} ` : "";

    for (const step of steps.filter((it) => it.do === "connect" || it.do === "list")) {
      if (step.outcome === "unclear" || hasFailed(step))
        return broken(finding, lead + describeFailure(step), { step, timed: true });
      if (step.tools && !step.racy && namesFor(step.tools, HEALTHY_TOOL).length === 0)
        return broken(finding, `${lead}The list lacked the healthy server's tool.`, { step });
    }
    if (unfinished && healthyCalls.length === 0) {
      const evidence = `${lead}No tool was ever offered to the model. ${unfinished}`;
      return broken(finding, evidence, { timed: true });
    }
    return healthyCalls.map((step) => judgeCall(transcript, step, finding, lead));
  },
};

function judgeCall(transcript: Transcript, step: Step, finding: FindingText, lead: string) {
  const { steps, rows, exempt } = transcript;
  if (resultText(step).includes(HEALTHY_ANSWER)) {
    const ms = step.end - step.start;
    if (ms < (2 / 3) * USUAL_TIMEOUT_MS || exempt.includes("ownTime")) return met();
    const slow = {
      ...finding,
      cause: "holds_up_other_servers",
      severity: "medium",
      title: "Holds up a healthy server's calls while another server is slow",
    } as const;
    const evidence = `${lead}A call that the healthy server answers at once took ${seconds(ms)}.`;
    return broken(slow, evidence, { step, timed: true });
  }
  if (!rows.some(({ name }) => name === HEALTHY_TOOL.name)) {
    const ending = hasFailed(step) ? describeFailure(step) : "The call did not give its answer.";
    const evidence = `${lead}The healthy server's tool was called. ${ending}`;
    return broken(finding, evidence, { step, timed: true });
  }
  const offered = namesFor(steps.find(({ tools }) => tools)?.tools ?? [], HEALTHY_TOOL);
  return new Set(offered).size > 1
    ? unknown("Both tools of that name are offered, and the list does not show which is whose.")
    : broken(finding, `${lead}A call of the healthy server's tool went to the other.`, { step });
}
