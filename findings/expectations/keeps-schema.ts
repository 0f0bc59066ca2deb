import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { listsOf } from "../transcript.ts";

const STRIPS_SCHEMA: FindingText = {
  cause: "strips_schema",
  severity: "low",
  title: "Strips keywords from a tool's schema",
  why: "The model or the application then makes calls that the server refuses.",
  remedy: "Keep inputSchema as it came, and convert a copy where a model's API needs that.",
};

export const keepsSchema: Expectation = {
  says: "Offers a tool with a schema that has each word of `value`",
  code: "lost_content",
  value: "words of the schema, of which the first is a plain property's name",
  needs: ["tools", "schemas"],
  check(transcript, { value = "" }) {
    const [step] = listsOf(transcript);
    if (!step?.tools) return undefined;
    const [plain = "", ...words] = value.split(" ");
    const tool = step.tools.find(({ text }) => text.includes(plain));
    if (!tool)
      return unknown("The client's list gave no schema for the tool. Have it give whole tools.");
    const lost = words.filter((word) => !tool.text.includes(word));
    if (lost.length === 0) return met();
    const evidence = `The schema that the client offers lacks ${lost.join(", ")}.`;
    return broken(STRIPS_SCHEMA, evidence, { step });
  },
};
