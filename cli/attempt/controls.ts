/** The cases that others depend on, and what they rule out. */

import { signsIn } from "../../core/codes.ts";
import type { Revision } from "../../core/revisions.ts";
import type { Finding, Judgement } from "../../findings/finding.ts";
import { type Assessment, notApplicable, notJudged } from "../../findings/judge.ts";
import type { Attempt } from "./attempt.ts";
import type { RunnableCase } from "./cases.ts";
import { LEGACY_CONTROL } from "./eras.ts";
import type { AttemptResult } from "./result.ts";

/** How the client did on a case that others depend on, such as the healthy one of a family. */
export interface Control {
  subject: RunnableCase;
  result: AttemptResult;
  /** It did not get through its steps, so it would fail the whole family for that one reason. */
  failed: boolean;
  /** False if another control ruled it out. */
  wasTried: boolean;
  revision?: Revision | undefined;
}

export interface Examined {
  result: AttemptResult;
  /** Absent if the client was not started. */
  attempt?: Attempt & Pick<Assessment, "disturbed">;
  controls: Control[];
}

/** A mistake on the wire, or a leak, stops no step. */
export const stopsNothing = ({ code }: Finding): boolean => code === "mistake" || code === "leak";

/** Whether the client can work in a control. */
export const getsThrough = (control: Control | undefined): control is Control =>
  control?.wasTried === true &&
  control.result.reached &&
  control.result.applicable &&
  control.result.findings.every(stopsNothing);

/** What a control rules out. It speaks only for the revision in which it ran. */
export function heldBackBy(
  controls: Control[],
  { definition }: RunnableCase,
): Judgement | undefined {
  for (const { subject, result, failed, revision } of controls) {
    const { applicable, reason = "" } = result;
    // A client that cannot sign in would meet every expectation that it is to stop.
    if (!applicable && signsIn(subject.definition.needs)) return notApplicable(reason);
    const isGate =
      subject.about.id === LEGACY_CONTROL || subject.definition.needs === "healthyServer";
    if (!applicable && isGate) return notApplicable(reason);
    if (applicable && failed && revision && definition.legality?.[revision])
      return notJudged(
        `The client fails ${subject.about.id}, where the server is healthy, so it would fail here for that reason alone. Fix that first.`,
      );
  }
  return undefined;
}
