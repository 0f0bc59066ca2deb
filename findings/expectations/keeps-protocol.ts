import { mistakeOf, mistakeSpec } from "../../core/mistakes.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";

const CREDENTIAL = {
  code: "unsafe",
  severity: "high",
  why: "Whoever reads that request, or a log of it, can act as the person.",
} as const;

const tooSoon = (why: string) => ({ code: "ignored_wait", severity: "medium", why }) as const;

/** Mistakes that do harm whether or not the server is strict. */
const HARMFUL = new Map<string, Partial<FindingText>>([
  ["token_in_query", CREDENTIAL],
  ["foreign_token", CREDENTIAL],
  [
    "early_resume",
    tooSoon("The server closed the stream to shed load, and gets it straight back."),
  ],
  ["silent_hang_up", { why: "The server goes on with work that nobody waits for." }],
  ["early_poll", tooSoon("The server asked for fewer polls, and may limit a client that goes on.")],
]);

/** These note what never came, so they prove nothing of a client that was cut short. */
const OMISSIONS = new Set(["silent_hang_up", "never_initialized"]);

export const keepsProtocol: Expectation = {
  says: "Sends no request that the server notes as a mistake",
  code: "mistake",
  holds: "always",
  needs: [],
  check({ rows, steps, crash, unfinished, revision }) {
    const cutShort = crash || unfinished || steps.some(({ outcome }) => outcome === "hang");
    const codes = new Set(rows.flatMap(({ mistakes }) => mistakes));
    const verdicts = [...codes].map((code) => {
      const mistake = mistakeOf(code);
      if (!mistake || mistake.excuse || (OMISSIONS.has(code) && cutShort)) return undefined;
      const own = rows.filter(({ mistakes }) => mistakes.includes(code));
      const methods = new Set(own.map(({ method, httpMethod }) => method ?? httpMethod));
      methods.delete("stdio");
      const which = methods.size > 0 ? `: ${[...methods].slice(0, 3).join(", ")}` : "";
      const count = own.length === 1 ? "1 request" : `${own.length} requests`;
      const finding: FindingText = {
        cause: code,
        severity: mistake.basis === "must" ? "medium" : "low",
        basis: mistake.basis,
        title: mistake.title.replace(/^./, (letter) => letter.toUpperCase()),
        why: "A stricter server than this one may refuse the request, or misread it.",
        remedy: mistake.remedy,
        spec: mistakeSpec(code, revision),
        ...HARMFUL.get(code),
      };
      const evidence = `The client ${mistake.title}, in ${count}${which}.`;
      // What never came may only have been late.
      return broken(finding, evidence, { timed: OMISSIONS.has(code) });
    });
    return [met(), verdicts];
  },
};
