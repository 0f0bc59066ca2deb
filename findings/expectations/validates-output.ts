import { struckCall } from "../content.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { isProtocolResult } from "../fields.ts";
import { hasDelivered, resultText } from "../transcript.ts";

const UNCHECKED_OUTPUT: FindingText = {
  cause: "unchecked_output",
  severity: "low",
  title: "Passes on structured content that breaks the tool's schema",
  why: "Code that relies on the schema gets a value of another type.",
  remedy:
    "Validate structuredContent against the tool's outputSchema, and fail the call if it does not fit.",
};

export const validatesOutput: Expectation = {
  says: "Does not pass on `value`, which breaks the tool's schema. With no value: does not pass on a result that lacks its structured content",
  code: "unsafe",
  basis: "should",
  needs: ["results"],
  check(transcript, { value }) {
    const { step } = struckCall(transcript) ?? {};
    if (!step) return undefined;
    // A client that passes on only the text has not trusted the structured content.
    const trusts =
      value === undefined ? isProtocolResult(step.result) : resultText(step).includes(value);
    if (!hasDelivered(step) || !trusts) return met();
    const evidence =
      value === undefined
        ? "The tool has an outputSchema, and a result with no structured content arrived as a success."
        : "The structured content did not fit the outputSchema, and arrived as a success.";
    return broken(UNCHECKED_OUTPUT, evidence, { step });
  },
};
