/** Holds a transcript to the expectations of its case. docs/findings.md gives the principles. */

import { onStdio } from "../core/clauses.ts";
import type { FindingCode } from "../core/codes.ts";
import { groupBy } from "../core/group.ts";
import { mistakeOf } from "../core/mistakes.ts";
import { USUAL_TIMEOUT_MS } from "../core/plan.ts";
import { type Case, type ListedExpectation, spellOut } from "./case.ts";
import { type Terms, unknown, unreached, type Verdict, type Verdicts } from "./expectation.ts";
import { EXPECTATION_NAMES, EXPECTATIONS } from "./expectations/index.ts";
import { type Finding, isAsSevere, type Judgement, statusOf, worstFirst } from "./finding.ts";
import { repairOf } from "./repairs.ts";
import { isFailure } from "./rows.ts";
import { UPSTREAM_FAILED, upstreamFailed } from "./run.ts";
import { wasSlowToStart, whyNotApplicable, whyNotReached } from "./scope.ts";
import type { Step, Transcript } from "./transcript.ts";
import { seconds } from "./words.ts";

/** A judgement, and what the runner needs to know to confirm it. */
export interface Assessment {
  judgement: Judgement;
  /** The causes of the findings that rest on time. */
  timedCauses: string[];
  /** A slow machine may be why it is not clean, so another attempt may tell more. */
  disturbed: boolean;
}

interface Held {
  expectation: ListedExpectation;
  listed: boolean;
}

type Answer = Held & Verdict;
type Broken = Held & Verdict & { is: "broken" };

export const notApplicable = (reason: string): Judgement => ({
  applicable: false,
  reached: false,
  reason,
  findings: [],
  unjudged: [],
});

export const notJudged = (reason: string): Judgement => ({
  ...notApplicable(reason),
  applicable: true,
  reached: true,
});

/** `known` has the causes that the client shows on a healthy server too, each with that case's id. */
export function judge(
  subject: Case,
  transcript: Transcript,
  known = new Map<string, string>(),
): Assessment {
  const stalled = stalledMs(transcript) > 0;
  const ruledOut = whyNotApplicable(subject, transcript);
  const worded = (text: string) => about(transcript.subject, text);
  if (ruledOut)
    return { judgement: notApplicable(worded(ruledOut)), timedCauses: [], disturbed: stalled };
  if (upstreamFailed(transcript))
    return { judgement: notJudged(UPSTREAM_FAILED), timedCauses: [], disturbed: false };

  // A client that fails a control on its way there has met all that the control is about.
  const struck = transcript.run.reached || (!!subject.isControl && transcript.rows.length > 0);
  const answers = heldTo(subject, transcript, struck)
    .flatMap((held) => answersTo(held, subject, transcript))
    .flatMap((answer) => unlessKnown(answer, known));
  const breaches = answers.filter((it) => it.is === "broken");
  const kept = groupBy(
    breaches.filter((it) => !breaches.some((other) => explains(other, it))),
    ({ finding }) => finding.cause,
  );
  const findings = [...kept.values()]
    .map(([first]) => complete(first, transcript))
    .sort(worstFirst);

  const missed = answers.find((it) => it.is === "unreached")?.reason;
  const reached = struck && !missed;
  const reason = reached ? transcript.unfinished : (missed ?? whyNotReached(transcript));
  const hasCrashed = findings.some(({ code }) => code === "crash");
  const open = reached && !hasCrashed ? openCodes(answers, breaches) : [];
  const judgement: Judgement = {
    applicable: true,
    reached,
    ...(reason !== undefined && { reason: worded(reason) }),
    findings,
    unjudged: open.map((it) => ({ ...it, reason: worded(it.reason) })),
  };
  return {
    judgement,
    timedCauses: [...kept].flatMap(([cause, all]) =>
      all.every(({ timed }) => timed) ? cause : [],
    ),
    disturbed:
      answers.some((it) => it.is === "unknown" && it.timed) ||
      (!struck && wasSlowToStart(transcript)) ||
      (stalled && !["clean", "findings"].includes(statusOf(judgement))),
  };
}

/** The case's own expectations, once its fault has struck, and those that every run is held to. */
function heldTo(subject: Case, { revision, transport }: Transcript, struck: boolean): Held[] {
  const waived = transport === "stdio" ? (subject.stdio?.waives ?? []) : [];
  const own = (struck ? subject.expectations : []).filter(
    ({ rule, basis }) => basis[revision] && !waived.includes(rule),
  );
  const isBareScript = struck && subject.expectations.length === 0;
  const general = EXPECTATION_NAMES.filter((rule) => {
    const { holds } = EXPECTATIONS[rule];
    const applies = holds === "always" || (holds === "scripts" && isBareScript);
    return applies && !subject.listedOnly && !own.some((expectation) => expectation.rule === rule);
  });
  return [
    ...own.map((expectation) => ({ expectation, listed: true })),
    ...general.map((rule) => ({ expectation: spellOut(rule, [revision]), listed: false })),
  ];
}

const flat = (verdicts: Verdicts): Verdict[] =>
  Array.isArray(verdicts) ? verdicts.flatMap(flat) : verdicts ? [verdicts] : [];

const NO_EVIDENCE = "This attempt gave no evidence for it or against it.";

function answersTo(held: Held, subject: Case, transcript: Transcript): Answer[] {
  const { expectation, listed } = held;
  const { needs, check, byRecord, says, ofFailure } = EXPECTATIONS[expectation.rule];
  // The catalog's cases are known to test what they list. A user's script may not.
  if (ofFailure && listed && !subject.legality && !transcript.rows.some(isFailure))
    return [{ ...held, ...unreached(`No request failed, so ${expectation.rule} was not tested.`) }];
  if (needs.some((need) => transcript.exempt.includes(need))) return [];
  const unseen = needs.map((need) => transcript.unseen[need]).find(Boolean);
  const terms = termsOf(held, subject, transcript);
  const verdicts = flat((unseen ? byRecord : check)?.(transcript, terms));
  // A case is about what it lists, and a script that lists nothing may be about anything.
  const mustShow = listed || (unseen !== undefined && subject.expectations.length === 0);
  if (verdicts.length === 0 && mustShow)
    verdicts.push(unknown(unseen ?? transcript.unfinished ?? `Expected: ${says}. ${NO_EVIDENCE}`));
  return verdicts.map((verdict) => ({ ...held, ...unlessStalled(verdict, transcript) }));
}

function termsOf({ expectation, listed }: Held, subject: Case, transcript: Transcript): Terms {
  const { legality, summary } = (transcript.transport === "stdio" && subject.stdio) || subject;
  return {
    ...expectation,
    listed,
    legality: legality?.[transcript.revision],
    summary: subject.isControl ? undefined : summary,
    mayFail: subject.mayFail !== undefined,
    heavy: subject.heavy === true,
  };
}

/** How long the machine stood still in a step, or in the attempt. 0 if it was too short to matter. */
function stalledMs({ stalls, timeoutMs = USUAL_TIMEOUT_MS }: Transcript, step?: Step): number {
  const { start = -Infinity, end = Infinity } = step ?? {};
  const total = stalls.reduce(
    (sum, { from, to }) => sum + Math.max(0, Math.min(to, end) - Math.max(from, start)),
    0,
  );
  return total > Math.min(timeoutMs, USUAL_TIMEOUT_MS) / 3 ? total : 0;
}

/** A stall can make a sound client look slow, and a hasty one look patient. */
function unlessStalled(verdict: Verdict, transcript: Transcript): Verdict {
  const ms = verdict.timed ? stalledMs(transcript, verdict.step) : 0;
  if (ms === 0) return verdict;
  const [{ hint } = {}] = transcript.stalls.toSorted((a, b) => b.to - b.from - (a.to - a.from));
  const reason = hint
    ? `A stall of ${seconds(ms)} makes the timings unreliable. ${hint}`
    : `The machine stalled for ${seconds(ms)}, so the timings are unreliable. Run the case again, alone.`;
  return unknown(reason, { timed: true });
}

/** A defect that a control has shown is reported there. It leaves open only a case that is about it. */
function unlessKnown(answer: Answer, known: Map<string, string>): Answer | [] {
  const control = answer.is === "broken" && known.get(answer.finding.cause);
  if (!control) return answer;
  const { expectation, listed, finding } = answer;
  const reason = `“${finding.title}” shows in ${control} too, where the server is healthy. Fix that first.`;
  // A mistake on the wire is made beside what the case is about, and hides nothing of that.
  return listed && !mistakeOf(finding.cause) ? { expectation, listed, ...unknown(reason) } : [];
}

const codeOf = (answer: Answer): FindingCode =>
  (answer.is === "broken" && answer.finding.code) || answer.expectation.code;

const explainedBy = ({ expectation }: Broken) => EXPECTATIONS[expectation.rule].explains ?? [];

/** One defect shows in several ways. A finding accounts only for its own step, and none that is worse. */
const explains = (one: Broken, other: Broken): boolean =>
  one.finding.cause !== other.finding.cause &&
  explainedBy(one).includes(codeOf(other)) &&
  one.step === other.step &&
  isAsSevere(one.finding.severity, other.finding.severity);

/** What was left open, but for what a finding has settled or accounts for. */
function openCodes(answers: Answer[], breaches: Broken[]): Judgement["unjudged"] {
  const settled = breaches.flatMap((it) => [codeOf(it), ...explainedBy(it)]);
  const open = answers
    .filter((it) => it.is === "unknown")
    .filter((it) => !settled.includes(codeOf(it)))
    .filter(({ reason }) => breaches.length === 0 || !reason.endsWith(NO_EVIDENCE));
  return [...groupBy(open, codeOf)].map(([code, [{ reason }]]) => ({ code, reason }));
}

const BY_CLOCK = "The request was matched to this call by its time alone.";

/** Expectations speak of "the client". What they quote stays as it is. */
const about = (subject: Transcript["subject"], text: string) =>
  subject
    ? text.replace(/“[^”]*”|(?<=\bthe )client\b/gi, (it) => (it[0] === "“" ? it : subject))
    : text;

function complete(breach: Broken, { revision, transport, subject }: Transcript): Finding {
  const { finding, evidence, step, expectation } = breach;
  const basis = finding.basis ?? expectation.basis[revision] ?? "advice";
  const clause = basis === "advice" ? "" : (finding.spec ?? expectation.specs[revision] ?? "");
  const repair = !subject && repairOf(finding.cause);
  const seen = [evidence, step?.account, step?.tiedByClock && BY_CLOCK];
  return {
    code: codeOf(breach),
    ...finding,
    evidence: about(subject, seen.filter(Boolean).join(" ")),
    remedy: expectation.remedy ?? finding.remedy,
    basis,
    spec: transport === "stdio" ? onStdio(clause) : clause,
    ...(repair && { repair }),
  };
}
