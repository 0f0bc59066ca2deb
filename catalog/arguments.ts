import { clauses } from "../core/clauses.ts";
import type { Tool } from "../worker/script/setup.ts";
import { always, scenario } from "./define.ts";

/** Values that a client may take for absent, or convert to another type. */
const PLAIN = { zero: 0, no: false, empty: "", digits: "007", json: '{"a":1}', ratio: 1.5 };

const ARGUMENTS = { ...PLAIN, filter: { tags: ["a"] } };

const TOOL: Tool = {
  name: "check_arguments",
  description: "Says whether its arguments arrived as they were given.",
  inputSchema: {
    type: "object",
    properties: {
      ...Object.fromEntries(Object.entries(PLAIN).map(([name, it]) => [name, { type: typeof it }])),
      filter: {
        type: "object",
        properties: { tags: { type: "array", items: { type: "string" } } },
      },
    },
  },
};

const AS_GIVEN = {
  ...Object.fromEntries(Object.entries(PLAIN).map(([name, it]) => [`/arguments/${name}`, it])),
  "/arguments/filter/tags/0": "a",
};

/** The record keeps no arguments, so a rule compares them, and the row shows whether it fired. */
export const everyArgument = scenario({
  id: "arguments.every_type",
  title: "Arguments of every type",
  summary:
    "A tool takes 0, false, an empty string, strings that look like a number or JSON, and an object. Its result says if they all arrived.",
  correctClient: "Sends each argument as it was given.",
  legality: "legal",
  clause: clauses.calling,
  expects: [{ rule: "sends_as_given", value: TOOL.name }],
  steps: [{ do: "call", calls: [{ tool: TOOL.name, arguments: ARGUMENTS }] }],
  script: () => ({
    server: { extraTools: [TOOL] },
    rules: [
      always(
        { method: "tools/call", name: TOOL.name, params: AS_GIVEN },
        { effect: "edit", fields: { argumentsArrived: true } },
      ),
    ],
  }),
  reached: ({ tools }) => TOOL.name in tools,
});
