import { asObject } from "../../core/json.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { callsOf } from "../transcript.ts";
import { quoted } from "../words.ts";

const CHANGES_URI: FindingText = {
  cause: "changes_uri",
  severity: "medium",
  title: "Changes a resource's URI before it sends it",
  why: "A server finds a resource by the URI that it listed, so the resource cannot be read.",
  remedy: "Keep a resource's URI as a string. A URL parser adds slashes, and changes escapes.",
};

const CHANGES_ARGUMENTS: FindingText = {
  cause: "changes_prompt_arguments",
  severity: "medium",
  title: "Drops or changes a prompt's arguments",
  why: "The person gets another prompt than the one that they asked for.",
  remedy: "Send each argument as the string that it is, an empty one too.",
};

export const sendsAsGiven: Expectation = {
  says: "Sends a resource's URI and a prompt's arguments as the application gave them",
  code: "mistake",
  explains: ["rejects_legal"],
  needs: [],
  check: (transcript) =>
    callsOf(transcript).map((step) => {
      const [{ call }, [row]] = [step, step.calls];
      if (!call || !row || step.do === "call") return undefined;
      const changed = (finding: FindingText, given: unknown, sent: unknown) => {
        const [was, is] = [given, sent].map((it) => quoted(JSON.stringify(it) ?? "nothing"));
        return broken(finding, `The client was given ${was}, and sent ${is}.`, { step });
      };
      if (step.do === "readResource")
        return row.name === call.tool ? met() : changed(CHANGES_URI, call.tool, row.name);
      const sent = asObject(row.params?.arguments);
      const isKept = Object.entries(call.arguments).every(([name, value]) => sent[name] === value);
      return isKept ? met() : changed(CHANGES_ARGUMENTS, call.arguments, row.params?.arguments);
    }),
};
