import { asObject } from "../../core/json.ts";
import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { isFaulted } from "../rows.ts";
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

const CHANGES_TOOL_ARGUMENTS: FindingText = {
  cause: "changes_tool_arguments",
  severity: "high",
  title: "Drops or changes a tool's arguments",
  why: "The tool does something other than what was asked, and nobody is told.",
  remedy: "Send the arguments as they are. 0, false and an empty string are values too.",
};

export const sendsAsGiven: Expectation = {
  says: "Sends a resource's URI and a prompt's arguments as the application gave them, and the arguments of the tool `value`, whose rule fires only for those",
  code: "mistake",
  explains: ["rejects_legal"],
  needs: [],
  check: (transcript, { value: tool }) =>
    callsOf(transcript).map((step) => {
      const [{ call }, [row]] = [step, step.calls];
      if (!call || !row) return undefined;
      if (step.do === "call") {
        if (row.name !== tool || row.outcome !== "result") return undefined;
        const evidence = `The client was given ${JSON.stringify(call.arguments)}, and sent something else.`;
        return isFaulted(row) ? met() : broken(CHANGES_TOOL_ARGUMENTS, evidence, { step });
      }
      const changed = (finding: FindingText, given: unknown, sent: unknown) => {
        const [was, is] = [given, sent].map((it) =>
          quoted(typeof it === "string" ? it : (JSON.stringify(it) ?? "nothing")),
        );
        return broken(finding, `The client was given ${was}, and sent ${is}.`, { step });
      };
      if (step.do === "readResource")
        return row.name === call.tool ? met() : changed(CHANGES_URI, call.tool, row.name);
      const sent = asObject(row.params?.arguments);
      const isKept = Object.entries(call.arguments).every(([name, value]) => sent[name] === value);
      return isKept ? met() : changed(CHANGES_ARGUMENTS, call.arguments, row.params?.arguments);
    }),
};
