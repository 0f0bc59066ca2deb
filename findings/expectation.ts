/** What a file in expectations/ defines, and the verdicts that it can give. */

import type { ByRevision } from "../core/clauses.ts";
import type { Basis, FindingCode, Legality } from "../core/codes.ts";
import type { PlanStep } from "../core/plan.ts";
import type { Finding } from "./finding.ts";
import type { Evidence, Step, Transcript } from "./transcript.ts";

export interface Expectation {
  /** What a client that meets it does. */
  says: string;
  /** Of its findings. */
  code: FindingCode;
  /** Without one it is our advice. */
  basis?: ByRevision<Basis>;
  /** Of a `must` or a `should`. Without one, that of the case. */
  clause?: ByRevision<string>;
  /** It holds in every run, or in every script that lists no expectations, without being listed. */
  holds?: "always" | "scripts";
  /** What its `value` is, if it cannot do without one. */
  value?: string;
  /** It is about what a client does when a request fails. */
  ofFailure?: true;
  /** The steps that a plan needs for it, if one call will not do. */
  steps?: PlanStep[];
  /** Its finding accounts for these in the same step, unless they are worse. */
  explains?: FindingCode[];
  needs: Evidence[];
  /** Gives no verdict if the transcript has nothing that bears on it. */
  check(transcript: Transcript, terms: Terms): Verdicts;
  /** What the record alone shows, where the client cannot show what `check` needs. */
  byRecord?(transcript: Transcript, terms: Terms): Verdicts;
}

/** What a case says about one of its expectations, and about itself. */
export interface Terms {
  /** The case lists the expectation, so its plan was made to test it. */
  listed: boolean;
  /** What the client meets, as it reads in the finding's title. */
  about?: string | undefined;
  /** The id of the finding, where that depends on what the client meets. */
  cause?: string | undefined;
  value?: string | undefined;
  /** Undefined for a script, whose legality nobody has stated. */
  legality: Legality | undefined;
  /** What the server does in the case. */
  summary?: string | undefined;
  /** A sound client may fail a call here, although the server gives a result. */
  mayFail: boolean;
  /** Its answer takes so long to read that a timeout says more of the machine than of the client. */
  heavy: boolean;
}

/** The fixed part of a finding. The judge adds the rest from the expectation and the case. */
export type FindingText = Pick<Finding, "cause" | "severity" | "title" | "why" | "remedy"> &
  Partial<Pick<Finding, "code" | "basis" | "spec" | "tolerance">>;

/** Where a verdict comes from. With `timed`, a stall of the machine could have turned it. */
export interface Grounds {
  step?: Step | undefined;
  timed?: boolean | undefined;
}

export type Verdict = Grounds &
  (
    | { is: "met" }
    | { is: "broken"; finding: FindingText; evidence: string }
    | { is: "unknown"; reason: string }
    /** The client did not meet the fault in the way that the case describes. */
    | { is: "unreached"; reason: string }
  );

export type Verdicts = Verdict | undefined | Verdicts[];

export const met = (grounds?: Grounds): Verdict => ({ is: "met", ...grounds });

export const broken = (finding: FindingText, evidence: string, grounds?: Grounds): Verdict => ({
  is: "broken",
  finding,
  evidence,
  ...grounds,
});

export const unknown = (reason: string, grounds?: Grounds): Verdict => ({
  is: "unknown",
  reason,
  ...grounds,
});

export const unreached = (reason: string): Verdict => ({ is: "unreached", reason });

export const tooSlow = (step: Step): Verdict =>
  unknown(
    "The client gave up before the answer had fully arrived, which a slow machine can explain. Run the case again, alone.",
    { step, timed: true },
  );
