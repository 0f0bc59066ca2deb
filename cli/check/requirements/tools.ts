/** Tools as they are listed, and the results of their calls. These send nothing. */

import { clauses } from "../../../core/clauses.ts";
import { groupBy } from "../../../core/group.ts";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { subschemasOf } from "../../model-rules/subschemas.ts";
import type { Conversation } from "../wire/conversation.ts";
import { quote } from "../wire/exchange.ts";
import { isHeaderName } from "../wire/mirrored-headers.ts";
import type { Requirement } from "./requirement.ts";
import { finalResults } from "./results.ts";
import { officialObjection, readSchema } from "./schemas.ts";

/** A frame of a stack trace from JavaScript, Java, Python or Go, as it is inside a JSON text. */
const STACK_FRAME =
  /\\n(?: +|\\t)at [^"]*?:\d+|Traceback \(most recent call last\)|goroutine \d+ \[/;
const NAMES_SINCE = { modern: "should", legacy: "advice", "2025-11-25": "should" } as const;

function headerFlawsOf({ name, inputSchema }: JsonObject): (string | false)[] {
  const marked = subschemasOf(inputSchema, "").filter(({ schema }) => "x-mcp-header" in schema);
  const headers = marked.map(({ schema }) => `${schema["x-mcp-header"]}`.toLowerCase());
  return marked.map(({ schema, path }, index) => {
    const isSound =
      isHeaderName(schema["x-mcp-header"]) &&
      headers.indexOf(headers[index] ?? "") === index &&
      /^(\/properties\/[^/]*)+$/.test(path) &&
      ![schema.type]
        .flat()
        .some((type) => type === "number" || type === "object" || type === "array");
    return (
      !isSound &&
      `${quote(name)} has the x-mcp-header ${JSON.stringify(schema["x-mcp-header"])} at ${path}.`
    );
  });
}

export const LISTED_TOOLS: Requirement[] = [
  {
    id: "invalid_schema",
    basis: "must",
    clause: {
      modern: "basic#schema-validation",
      legacy: clauses.tool,
      "2025-11-25": "basic#schema-validation",
    },
    title: "Has a tool whose schema is not valid JSON Schema",
    why: "A client drops the tool, or the model's API refuses the whole request.",
    remedy:
      "Correct the keyword. A schema with no $schema is read as JSON Schema 2020-12, so name the dialect if yours is older.",
    check: ({ lists, revision }) =>
      lists.tools.flatMap((tool) =>
        ["inputSchema", "outputSchema"].map((field) => {
          const flaw = isObject(tool[field]) && readSchema(tool[field], revision).flaw;
          return flaw && `In the ${field} of ${quote(tool.name)}, ${quote(flaw)}.`;
        }),
      ),
  },
  {
    id: "tool_name",
    basis: NAMES_SINCE,
    clause: clauses.toolNames,
    title: "Has a tool whose name clients may refuse",
    why: "An agent renames or drops such a tool.",
    remedy: "Use 1 to 128 ASCII letters, digits, _ and -.",
    check: ({ lists }) =>
      lists.tools.map(
        ({ name }) =>
          typeof name === "string" &&
          !/^[\w.-]{1,128}$/.test(name) &&
          `A tool is named "${quote(name)}".`,
      ),
  },
  {
    id: "duplicate_tool",
    code: "lost_tools",
    severity: "medium",
    basis: NAMES_SINCE,
    clause: clauses.toolNames,
    title: "Lists two tools with the same name",
    why: "A call goes by name, so only one of them can be reached.",
    remedy: "Give each tool a name of its own.",
    check: ({ lists }) =>
      [...groupBy(lists.tools, ({ name }) => name)].map(
        ([name, { length }]) => length > 1 && `${length} tools are named ${quote(name)}.`,
      ),
  },
  {
    id: "header_annotation",
    code: "lost_tools",
    era: "modern",
    basis: "must",
    clause: clauses.paramHeaders,
    title: "Has a tool with an invalid x-mcp-header",
    why: "A client on HTTP must leave the tool out.",
    remedy:
      "Give each a distinct name that is valid in a header. Put it only on a string, integer or boolean that is reached through properties alone.",
    check: ({ lists }) => lists.tools.flatMap(headerFlawsOf),
  },
];

/** The successful calls of tools that have an `outputSchema`. */
const structuredCalls = (conversation: Conversation) =>
  finalResults(conversation).flatMap(({ exchange, method, subject, result }) => {
    const schema = conversation.lists.tools.find(
      ({ name }) => name === exchange.params.name,
    )?.outputSchema;
    if (method !== "tools/call" || !exchange.succeeded || !isObject(schema)) return [];
    const { structuredContent: value } = result;
    const { validate, flaw } = readSchema(schema, conversation.revision);
    const misfit = value === undefined ? "it has no structuredContent" : validate?.(value);
    return flaw ? [] : [{ subject, schema, value, misfit }];
  });

const callsIn = ({ peer }: Conversation) =>
  peer.exchanges.filter(({ sent }) => sent.method === "tools/call");

export const TOOL_RESULTS: Requirement[] = [
  {
    id: "output_schema",
    since: "2025-06-18",
    basis: "must",
    clause: clauses.outputSchema,
    title: "Gives a result that does not fit the tool's outputSchema",
    why: "The official clients validate the result, and fail the call.",
    remedy:
      "Return structuredContent that fits the schema, or change the schema. Set isError on a result that reports a failure.",
    check: (conversation) =>
      structuredCalls(conversation).map(
        ({ subject, misfit }) => misfit && `In the result of ${subject}, ${quote(misfit)}.`,
      ),
  },
  {
    id: "strict_client",
    severity: "medium",
    basis: "advice",
    title: "Gives a legal result that the official TypeScript client refuses",
    why: "That client enforces each format in an outputSchema, and reads only draft-06 and later. It fails the call, and so do the agents that are built on it.",
    remedy:
      "Write the outputSchema in JSON Schema 2020-12. Make each value fit its format, or remove the format. A date-time needs a zone, such as Z.",
    check: (conversation) =>
      structuredCalls(conversation).map(({ subject, schema, value, misfit }) => {
        const objection = !misfit && officialObjection(schema, value);
        return objection && `Of ${subject}, it says: ${quote(objection)}`;
      }),
  },
  {
    id: "no_text",
    code: "lost_content",
    since: "2025-06-18",
    basis: "should",
    clause: clauses.structured,
    title: "Gives structured content with no text beside it",
    why: "Many agents pass on only the content, so the model is told nothing.",
    remedy: "Also put the JSON in a text block.",
    check: (conversation) =>
      callsIn(conversation)
        .filter(({ result }) => result?.structuredContent !== undefined)
        .map(({ result, subject }) => {
          const isEmpty = Array.isArray(result?.content) && result.content.length === 0;
          return (
            isEmpty &&
            Object.values(asObject(result?.structuredContent)).some(saysSomething) &&
            `The content of ${subject} is empty.`
          );
        }),
  },
  {
    id: "internal_error",
    code: "vague_error",
    basis: "advice",
    title: "Answers a tool call with an internal error",
    why: "Many clients do not show such an error to the model, so it cannot correct its call.",
    remedy:
      'Catch the error in the tool, and return a result with "isError": true that says what to do.',
    // A call whose arguments are no object never reaches the tool, and no model makes one.
    check: (conversation) =>
      callsIn(conversation)
        .filter(({ params }) => isObject(params.arguments ?? {}))
        .map((call) => call.brokeDown && call.describe()),
  },
  {
    id: "stack_trace",
    code: "unsafe",
    basis: "advice",
    title: "Sends a stack trace to the client",
    why: "It shows the server's files and libraries to every user, and does not help the model.",
    remedy: "Log the trace on the server, and send only what went wrong.",
    check: (conversation) =>
      callsIn(conversation)
        .filter(({ succeeded }) => !succeeded)
        .map(
          (call) => STACK_FRAME.test(JSON.stringify(call.answer ?? call.body)) && call.describe(),
        ),
  },
];

/** An empty list is rightly told in no blocks at all. */
const saysSomething = (value: unknown) =>
  value !== null && !(Array.isArray(value) && value.length === 0);
