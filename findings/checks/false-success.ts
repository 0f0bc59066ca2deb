import { type Check, type Defect, needsDriver, type Seen, type Verdict } from "../check.ts";
import { given, isCall, isResume, type Row } from "../rows.ts";
import { isCallStep } from "../steps.ts";
import { passesOnHandle, taskOf } from "../tasks.ts";
import { ownWords, textOf } from "../words.ts";

/** A success that the client reported, with every request that it can rest on. */
interface Success {
  rows: Row[];
  passedOn: string;
}

function successes({ driver, command, rows, run }: Seen): Success[] | undefined {
  if (driver) {
    return driver.steps
      .filter((step) => isCallStep(step) && step.reports.some((it) => it.outcome === "success"))
      .map(({ calls, reports }) => ({ rows: calls, passedOn: textOf(reports) }));
  }
  if (!command?.outcome) return undefined;
  const { outcome, exit, output, control } = command;
  if (outcome !== "success") {
    // A word of the command's own means success if it gave the same on a healthy server, and says no more.
    if (exit !== 0 || (control?.outcome && outcome !== control.outcome)) return [];
    const saysMore = output === undefined || ownWords(output, run, control?.output).length > 0;
    const allSound = rows.filter(isCall).every((row) => row.outcome === "result");
    if (!control?.outcome || saysMore) return allSound ? [] : undefined;
  }
  const calls = rows.filter((row) => isCall(row) || isResume(row));
  return [{ rows: calls, passedOn: output ?? "" }];
}

/** Judges each success by the last answer under it, if none of its answers was a result. */
function judgeSuccesses(seen: Seen, judge: (last: Row, passedOn: string) => Verdict): Verdict[] {
  const all = successes(seen);
  if (!all) return [needsDriver("what the client made of the answer")];
  return all.map(({ rows, passedOn }) => {
    const last = rows.findLast(isCall);
    const sound = rows.some(({ outcome }) => outcome === "result");
    return last && !sound ? judge(last, passedOn) : undefined;
  });
}

export const reportsFailure: Check = (seen) =>
  judgeSuccesses(seen, (last, passedOn) => {
    // A handle that says how its task ended is no success, and one that does not yet is no failure.
    if (passesOnHandle(last, passedOn) || (taskOf(last) && /\bstatus\W{1,8}failed/.test(passedOn)))
      return undefined;
    if (last.outcome === "tool_error")
      return ANOTHER_FLAG.test(passedOn) ? undefined : DROPPED_FLAG;
    if (last.outcome === "malformed") return undefined;
    // It found the tool's real result after all, or left the round trip to the application.
    const real = seen.rows.flatMap(({ markers }) => markers).filter(({ part }) => part !== "error");
    if (real.some(({ word }) => passedOn.includes(word))) return undefined;
    if (last.outcome === "input_required" && /request_?state/i.test(passedOn)) return undefined;
    // With no markers, a response that was cut or came under an error status may have been read.
    const mayBeRead = last.executed && last.markers.length === 0 && last.status !== null;
    if (mayBeRead && !taskOf(last)) return undefined;
    return {
      cause: "hides_failure",
      severity: "high",
      title: "Passes on a failed call as a success",
      evidence: `The call got ${given(last)}, and the client reported a success.`,
      why: "The application and the model go on as if the work had been done.",
      remedy: "Throw, or give a result whose isError is true, whenever no result came.",
    };
  });

/** The flag, inside a wrapper or a text, or as other libraries spell it. */
const ANOTHER_FLAG = /\bis_?error\W{1,8}true|\bstatus\W{1,8}error/i;

export const DROPPED_FLAG: Defect = {
  cause: "drops_is_error",
  severity: "high",
  title: "Passes on a tool's error as a success",
  evidence: "The result had isError: true, and the client reported a success with no such flag.",
  why: "An error's text need not sound like one, so the application and the model go on as if the work had been done.",
  remedy: "Keep isError when converting a result, or throw with the result's text.",
};

export const rejectsInvalid: Check = (seen, { about = "an invalid response" }) =>
  judgeSuccesses(seen, () => ({
    cause: "takes_invalid",
    severity: "medium",
    title: "Takes an invalid response for a success",
    evidence: `The call got ${about}, and the client reported a success.`,
    why: "Such a response comes from a broken server or a proxy, and does not show that the call succeeded.",
    remedy:
      "Report a success only for a 2xx whose body has the request's id, no error, and a result with content.",
  }));
