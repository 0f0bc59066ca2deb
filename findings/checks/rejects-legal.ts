import { MODERN } from "../../core/clauses.ts";
import { type Check, type Defect, needsDriver, slug, TOO_SLOW } from "../check.ts";
import { firstFailure, stepFailure } from "../failure.ts";
import { isCall, isFaulted, isMessage } from "../rows.ts";
import { underLoad } from "../waiting.ts";
import { seconds } from "../words.ts";

const rejected = (about: string, evidence: string): Defect => ({
  cause: `fails_on_${slug(about)}`,
  severity: "medium",
  title: `Fails on ${about}`,
  evidence,
  why: "A server may do this, and the client then cannot use it.",
  remedy: "Handle it as the clause describes.",
});

export const accepts: Check = (seen, { about = "a healthy server", value: tool }) => {
  const failure = firstFailure(seen);
  if (failure && "failed" in failure) return rejected(about, failure.failed);
  if (tool === undefined || seen.rows.some(({ name }) => name === tool)) return failure;
  return {
    doubt: `The client never called ${tool}. Have it do so, or sweep a driver, which does.`,
  };
};

export const connects: Check = ({ driver }, { about = "a healthy server" }) => {
  const [step] = driver?.steps ?? [];
  if (!driver || !step) return needsDriver("whether the client connected");
  // The server's -32601 to what the client should not have asked does not excuse it here.
  const failure = stepFailure(driver, { ...step, rows: step.rows.filter((it) => !it.errorCode) });
  return failure && "failed" in failure ? rejected(about, failure.failed) : failure;
};

export const fallsBack: Check = (seen, terms) => {
  if (seen.revision !== MODERN) return accepts(seen, terms);
  return {
    doubt:
      "The client did not fall back to initialize. That is right only if it speaks no legacy revision: see whether it does.",
  };
};

/** Less than this is taken for a slow machine. */
const PROMPTLY_MS = 2000;

export const replies: Check = ({ run, rows, driver }, { about = "the server's request" }) => {
  const { questions, answers, refusedQuestions } = run.facts;
  if (refusedQuestions > 0) return rejected(about, "The client replied with an error.");
  // A reply that comes after the call was given up is in the record, and not among the answers.
  const replied = rows.some((row) => isMessage(row) && row.method === null && row.rpcId !== null);
  if (replied || answers >= questions) return undefined;
  const waited = rows.find((row) => isCall(row) && isFaulted(row))?.durationMs ?? 0;
  if (waited < PROMPTLY_MS) {
    return {
      doubt: "The client left before it could be expected to reply. Give it a longer timeout.",
    };
  }
  if (driver && underLoad(driver)) return TOO_SLOW;
  return rejected(about, `The client had not replied after ${seconds(waited)}.`);
};
