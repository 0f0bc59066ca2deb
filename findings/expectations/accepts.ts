import {
  broken,
  type Expectation,
  type FindingText,
  met,
  type Terms,
  tooSlow,
  unknown,
  type Verdict,
} from "../expectation.ts";
import { mustAllSucceed, mustSucceed } from "../failure.ts";
import { endOf, isAwaited } from "../rows.ts";
import { hasFailed, type Step, type Transcript } from "../transcript.ts";
import { idleMs, waitedInVain } from "../waiting.ts";
import { seconds } from "../words.ts";
import { WAITS_AFTER_FAILURE } from "./fails-fast.ts";

export const failsOn = ({ about = "a legal answer", cause }: Terms): FindingText => ({
  cause: cause ?? "fails_on_a_legal_answer",
  severity: "medium",
  title: `Fails on ${about}`,
  why: "A server is allowed to do this, and the client cannot work with one that does.",
  remedy: "Accept this answer like any other: nothing in it breaks the specification.",
});

/** What the server did, so that a finding which several cases share says which one this is. */
export const leadOf = ({ summary }: Terms): string => (summary ? `${summary} ` : "");

export const accepts: Expectation = {
  says: "Connects, lists and calls with success, and calls the tool `value` if one is given. Where a case does not list it: succeeds if the server was legal and gave a result",
  code: "rejects_legal",
  holds: "always",
  explains: ["hang", "vague_error"],
  needs: ["outcomes"],
  check(transcript, terms) {
    const { listed, value: tool, heavy } = terms;
    const verdict = listed
      ? mustAllSucceed(transcript, failsOn(terms), leadOf(terms))
      : takesSoundAnswer(transcript, terms);
    if (heavy && verdict?.step?.timedOut) return tooSlow(verdict.step);
    if (verdict?.is !== "met" || !tool || transcript.rows.some(({ name }) => name === tool))
      return verdict;
    return unknown(
      `The client never called ${tool}. Have it do so, or sweep a driver, which does.`,
    );
  },
};

/** A step that fails although all its requests got sound answers is never passed over in silence. */
function takesSoundAnswer(transcript: Transcript, terms: Terms): Verdict | undefined {
  const { legality, mayFail, heavy } = terms;
  // A later failure is a matter of recovery.
  const step = transcript.steps.find(hasFailed);
  if (!step || step.do === "close" || legality === "violation" || !transcript.run.reached)
    return undefined;
  const rows = step.rows.filter(isAwaited);
  const answered =
    (step.do === "call" ? step.calls : rows).some(({ outcome }) => outcome === "result") &&
    rows.every((row) => ["result", "accepted"].includes(row.outcome) && endOf(row) <= step.end);
  if (heavy && step.timedOut) return tooSlow(step);
  if (!answered) return undefined;
  if (mayFail) return judgeRefusal(transcript, step, terms);
  const verdict = mustSucceed(transcript, step, failsOn(terms), leadOf(terms));
  if (verdict?.is !== "broken" || legality === "legal") return verdict;
  const advice = legality
    ? "The specification is silent on this case."
    : 'If the script is legal, add "expects: [accepts]" to it.';
  return unknown(`The server gave a valid answer. ${verdict.evidence} ${advice}`);
}

/** Where a client may refuse the answer, it still has to do so promptly. */
function judgeRefusal(transcript: Transcript, step: Step, terms: Terms): Verdict {
  if (!waitedInVain(transcript, step)) return step.outcome === "hang" ? tooSlow(step) : met();
  if (step.do !== "call") return tooSlow(step);
  const evidence = `${leadOf(terms)}The client need not accept that, but it waited ${seconds(idleMs(step))} after the response had ended.`;
  return broken({ ...WAITS_AFTER_FAILURE, code: "hang" }, evidence, { step, timed: true });
}
