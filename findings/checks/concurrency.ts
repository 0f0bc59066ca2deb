/** Calls that are made together. */

import { type Check, type Driver, needsDriver, TOO_SLOW, type Verdict } from "../check.ts";
import { isCallStep, type TakenStep } from "../steps.ts";
import { underLoad } from "../waiting.ts";
import { quoted, textOf } from "../words.ts";
import { ANOTHER_ANSWER } from "./lost-content.ts";

const messageOf = ({ planned }: TakenStep, call = 0): unknown =>
  planned.do === "call" ? planned.calls[call]?.arguments.message : undefined;

/** Each success, with the message that its call sent. The default tool echoes that. */
const successesOf = ({ steps }: Driver) =>
  steps
    .filter(isCallStep)
    .flatMap((step) =>
      step.reports
        .filter(({ outcome }) => outcome === "success")
        .map((report) => ({ text: textOf([report]), message: messageOf(step, report.call) })),
    );

export const matchesAnswers: Check = ({ driver, rows }) => {
  if (!driver) return needsDriver("which answer each call was given");
  const successes = successesOf(driver);
  const sent = driver.plan.steps.flatMap((step) =>
    step.do === "call" ? step.calls.map((call) => call.arguments.message) : [],
  );
  const echoes = (text: string, message: unknown) =>
    typeof message === "string" && text.includes(message);
  const swapped = successes.some(
    ({ text, message }) => !echoes(text, message) && sent.some((other) => echoes(text, other)),
  );
  // Of another tool, all that shows is one answer that was given twice, and another never.
  const holders = rows.flatMap(({ markers: [marker], outcome }) =>
    marker && outcome === "result"
      ? [successes.filter(({ text }) => text.includes(marker.word))]
      : [],
  );
  const doubled = holders.some(({ length }) => length > 1) && holders.some(({ length }) => !length);
  const evidence = "Of the calls that were made together, one was given the result of another.";
  return swapped || doubled ? { ...ANOTHER_ANSWER, evidence } : undefined;
};

/** The cases that expect this strike one call of a step. */
export const keepsSiblings: Check = ({ driver }) => {
  if (!driver) return needsDriver("how each call ended");
  return driver.steps.filter(isCallStep).map(({ reports }): Verdict => {
    const failed = reports.filter(({ outcome }) => outcome !== "success");
    if (failed.length < 2) return undefined;
    if (underLoad(driver)) return TOO_SLOW;
    const errors = new Set(failed.map(({ error, outcome }) => quoted(error ?? outcome)));
    return {
      cause: "fails_siblings",
      severity: "medium",
      title: "Fails other calls along with the one at fault",
      evidence: `One of ${reports.length} calls met the fault, and ${failed.length} failed, with ${[...errors].join(" and ")}.`,
      why: "The other tools may have run, and their results are lost.",
      remedy: "Give each request its own timeout and error, and let none wait behind another.",
    };
  });
};
