import { type Check, NEEDS_MARKERS, needsDriver, type Verdict } from "../check.ts";
import { given, isCall, isFaulted, type Row } from "../rows.ts";
import { timedOut } from "../steps.ts";

import { quoted, textOf } from "../words.ts";

/** An error may name these by their meaning. Wording can only clear a client, never blame it. */
const STATUS_NAMES = new Map([
  [401, /auth|sign|log.?in|token|credential|denied|regist/i],
  [403, /forbid|denied|permi|allow|auth/i],
  [429, /limit|many|retry|wait|throttl|quota|later/i],
  [500, /server/i],
  [502, /gateway|proxy|upstream|server error|unavailable/i],
  [503, /unavailable|overload|server error/i],
  [504, /gateway|proxy|upstream|time/i],
]);

export const explains: Check = ({ driver, command, rows }) => {
  if (driver) {
    return driver.steps.map((step) => {
      const last = step.calls.findLast(isCall);
      const [report, ...others] = step.reports;
      const failed = report?.outcome === "error" || report?.outcome === "tool_error";
      if (!last || !failed || others.length > 0 || timedOut(driver.plan, step)) return undefined;
      return judgeError(last, step.calls, textOf(step.reports), report.error);
    });
  }
  if (command?.output === undefined) return needsDriver("what the client said of the failure");
  const last = rows.findLast(isCall);
  // A command that reported no failure may have retried, or hidden it: neither is a vague error.
  if (!last || !isFaulted(last) || command.exit === 0 || command.exit === null) return undefined;
  return judgeError(last, rows, command.output);
};

function judgeError(last: Row, tries: Row[], said: string, error?: string): Verdict {
  const evidence = (lacks: string) =>
    `The call got ${given(last)}. What the client reported${error ? `, ${quoted(error)},` : ""} lacks ${lacks}.`;
  const why = "Neither the person nor the model can tell what went wrong, or what to change.";
  if (last.outcome === "http_error") {
    const name = STATUS_NAMES.get(last.status ?? 0);
    if (!name || said.includes(String(last.status)) || name.test(said)) return undefined;
    const remedy = "Look at the status before parsing the body, and put it in the error.";
    return {
      cause: "drops_status",
      severity: "low",
      title: "Reports an HTTP error without its status",
      evidence: evidence("the status"),
      why,
      remedy,
    };
  }
  if (last.outcome !== "tool_error" && last.outcome !== "rpc_error") return undefined;
  if (last.markers.length === 0) return NEEDS_MARKERS;
  const words = tries.flatMap(({ markers }) => markers.map(({ word }) => word));
  if (
    [...words, ...(last.errorCode === null ? [] : [String(last.errorCode)])].some((word) =>
      said.includes(word),
    )
  )
    return undefined;
  return {
    cause: "drops_error_text",
    severity: "low",
    title: "Reports a failure without the server's text",
    evidence: evidence("the end of the server's text"),
    why,
    remedy: "Pass on a tool error's content, and a protocol error's code and message.",
  };
}
