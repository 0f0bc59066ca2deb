import { struckCall } from "../content.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { hasDelivered, resultText } from "../transcript.ts";

const ROUNDS_INTEGERS: FindingText = {
  cause: "rounds_integers",
  severity: "medium",
  title: "Rounds an integer larger than 2^53",
  why: "Ids of 64 bits are common. The next call then names another record, or none.",
  remedy: "Parse such an integer as a big integer or as text, or fail the call.",
};

export const keepsNumber: Expectation = {
  says: "Passes on no other number in the place of `value`",
  code: "lost_content",
  value: "the digits of the integer that the result has",
  needs: ["results"],
  check(transcript, { value = "" }) {
    const { step } = struckCall(transcript) ?? {};
    if (!step) return undefined;
    // An error may quote the rounded number, and has still passed on none.
    if (!hasDelivered(step)) return met();
    // Some languages write the double that they made of it with a point and an exponent.
    const numbers = resultText(step).match(/-?\d+(\.\d+)?(e\+?\d+)?/gi) ?? [];
    const rounded = numbers.find((it) => it !== value && Number(it) === Number(value));
    if (!rounded) return met();
    const evidence = `The result had ${value}, and the client passed on ${rounded}.`;
    return broken(ROUNDS_INTEGERS, evidence, { step });
  },
};
