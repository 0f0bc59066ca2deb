import { mistakeOf, mistakeSpec } from "../../core/mistakes.ts";
import type { Check, Defect, Seen } from "../check.ts";

const CREDENTIAL = {
  code: "unsafe",
  severity: "high",
  why: "Whoever reads that request, or a log of it, can act as the person.",
} as const;

/** Mistakes that are more than a breach of form. */
const GRAVER = new Map<string, Partial<Defect>>([
  ["token_in_query", CREDENTIAL],
  ["foreign_token", CREDENTIAL],
  [
    "early_resume",
    {
      code: "ignored_wait",
      severity: "medium",
      why: "The server closed the stream to shed load, and gets it straight back.",
    },
  ],
  [
    "early_poll",
    {
      code: "ignored_wait",
      severity: "medium",
      why: "The server asked for fewer polls to shed load, and may limit a client that goes on.",
    },
  ],
]);

/** These note what never came, so they prove nothing of a client that was cut short. */
const OMISSIONS = new Set(["silent_hang_up", "never_initialized"]);

function wasCutShort({ driver, command }: Seen): boolean {
  if (!driver) return command?.exit === null;
  const outcomes = driver.steps.flatMap(({ reports }) => reports.map(({ outcome }) => outcome));
  const closed = driver.steps.some(({ planned }) => planned.do === "close");
  return !closed || outcomes.includes("hang") || outcomes.includes("crash");
}

export const keepsProtocol: Check = (seen) => {
  const codes = new Set(seen.rows.flatMap(({ mistakes }) => mistakes));
  return [...codes].map((code) => {
    const mistake = mistakeOf(code);
    if (!mistake || mistake.excuse || (OMISSIONS.has(code) && wasCutShort(seen))) return undefined;
    const rows = seen.rows.filter(({ mistakes }) => mistakes.includes(code));
    const methods = new Set(rows.map(({ method, httpMethod }) => method ?? httpMethod));
    const count = rows.length === 1 ? "1 request" : `${rows.length} requests`;
    return {
      cause: code,
      severity: mistake.basis === "must" ? "medium" : "low",
      basis: mistake.basis,
      title: mistake.title.replace(/^./, (letter) => letter.toUpperCase()),
      evidence: `The client ${mistake.title}, in ${count}: ${[...methods].slice(0, 3).join(", ")}.`,
      why: "A stricter server than this one may refuse the request, or misread it.",
      remedy: mistake.remedy,
      spec: mistakeSpec(code, seen.revision),
      ...GRAVER.get(code),
    };
  });
};
