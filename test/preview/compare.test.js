// What counts as a loss, and what is only another way to say the same.
import { expect, test } from "vitest";
import { PNG } from "../../catalog/rich-content.ts";
import { gapsIn } from "../../cli/preview/compare/passage.ts";
import { lossesInResult } from "../../cli/preview/compare/result.ts";
import { lossesInSchema } from "../../cli/preview/compare/schema.ts";
import { splitDeclaration } from "../../cli/preview/explore/declaration.ts";
import { matchOffers } from "../../cli/preview/explore/match.ts";
import { base64In } from "../../core/base64.ts";

const TEXT = Array.from({ length: 50 }, (_, index) => `Rule <${index}> is "naïve".`).join("\n");

test.each([
  ["indented", TEXT.replaceAll("\n", "\n    "), undefined],
  ["as JSON", JSON.stringify({ text: TEXT }), undefined],
  ["as ASCII", JSON.stringify(TEXT).replaceAll("ï", "\\u00ef"), undefined],
  ["as XML", TEXT.replaceAll("<", "&lt;"), undefined],
  ["cut", `Read: ${TEXT.slice(0, 100)}… [truncated]`, { from: 100, to: TEXT.length }],
  [
    "cut in the middle",
    `${TEXT.slice(0, 104)} [omitted] ${TEXT.slice(-65)}`,
    { from: 104, to: TEXT.length - 65 },
  ],
  [
    "left out",
    "Rule one: you are a helpful agent, and you use the tools that you have.",
    { from: 0, to: TEXT.length },
  ],
])("a text that is %s", (_, got, gap) => expect(gapsIn(got)(TEXT)).toEqual(gap));

const x = (schema, more) => ({ type: "object", properties: { x: schema }, ...more });
const STRING = { type: "string" };
const ORDER = { enum: ["asc", "desc"], default: "desc" };
const TREE = { $defs: { node: x({ $ref: "#/$defs/node" }) }, $ref: "#/$defs/node" };

test.each([
  ["an inlined reference", x({ $ref: "#/$defs/a" }, { $defs: { a: x(STRING) } }), x(x(STRING)), []],
  ["a cycle", TREE, TREE, []],
  [
    "a rewritten union",
    x({ anyOf: [{ const: "a" }, { type: "null" }] }),
    x({ type: "STRING", enum: ["a"] }),
    [],
  ],
  ["a limit in words", x({ maximum: 50 }), x({ description: "{maximum: 50}" }), []],
  ["a generator's bounds", x({ type: "integer", maximum: 2 ** 53 - 1 }), x({ type: "number" }), []],
  ["a range in words", x({ minimum: 1, maximum: 10 }), x({ description: "How many (1-10)" }), []],
  ["a limit", x({ maximum: 5 }), x({ description: "Up to 50" }), ["limit x maximum"]],
  [
    "a type",
    x({ type: "array", items: { type: "number" } }),
    x({ type: "array", items: STRING }),
    ["limit x[] type"],
  ],
  [
    "a default among choices",
    x(ORDER),
    x({ enum: ORDER.enum, description: "asc or desc" }),
    ["limit x default"],
  ],
  [
    "a default inside a word",
    x(ORDER),
    x({ enum: ORDER.enum, description: "A description" }),
    ["limit x default"],
  ],
  ["a default in words", x(ORDER), x({ description: "asc, or desc by default" }), []],
  ["an escaped pattern", x({ pattern: "^\\d$" }), x({ description: '{pattern: "^\\\\d$"}' }), []],
  [
    "a type's description",
    x(
      { $ref: "#/$defs/a", description: "Where." },
      { $defs: { a: { description: "An address." } } },
    ),
    x({ description: "Where." }),
    ["description x the type"],
  ],
  ["a value", x({ enum: ["a", "b"] }), x({ enum: ["a"] }), ["limit x enum"]],
  ["required", x(STRING, { required: ["x"] }), x(STRING), ["limit  required"]],
  ["a nested argument", x(x(STRING)), x({ type: "object" }), ["argument x.x"]],
  ["a description", x({ description: "A city." }), x({}), ["description x"]],
])("in a schema: %s", (_, listed, got, losses) => {
  expect(lossesInSchema(listed, got, "").map((it) => Object.values(it).join(" "))).toEqual(losses);
});

test("a TypeScript declaration is read back as a schema", () => {
  const type =
    '{\n// Which.\n"a-b": Array<{ c?: "x" | "y"; }>;\nd?: string | null; [key: string]: number; }';
  const declared = (it) =>
    `Does it.\n\nexec tool declaration:\n\`\`\`ts\ndeclare const tools: { t(args: ${it}): Promise<unknown>; };\n\`\`\``;
  const items = { type: "object", properties: { c: { type: "string", enum: ["x", "y"] } } };
  expect(splitDeclaration(declared(type))).toEqual({
    words: "Does it.",
    schema: {
      type: "object",
      properties: {
        "a-b": { type: "array", items, description: "Which." },
        d: { anyOf: [STRING, { type: "null" }] },
      },
      required: ["a-b"],
      additionalProperties: { type: "number" },
    },
  });
  expect(splitDeclaration(declared("Partial<Order>"))).toEqual({ words: "Does it." });
});

const LONG = "list_every_open_order_of_the_customer_by_date";

test.each([
  ["a name that ends another", ["file", "read_file"], { s_read_file: "read_file" }],
  ["a clash", ["a.b", "a_b"], { s_a_b: "a.b" }],
  ["hashes", ["a.b", "a_b"], { s_a_b_03e1: "a_b", s_a_b_ed2b: "a.b" }],
  [
    "shortened names",
    [`${LONG}_1`, `${LONG}_2`],
    { s_list_every_open_7f: `${LONG}_2`, s_list_every_open_c0: `${LONG}_1` },
  ],
  ["no letter left", ["查询", "取消"], { s___: "取消" }],
])("tools are told apart with %s", (_, names, offered) => {
  const described = (name, of = name) => ({ name, description: `Probe ${names.indexOf(of)}.` });
  const offers = Object.entries(offered).map(([name, of]) => described(name, of));
  const matches = matchOffers(
    names.map((name) => described(name)),
    offers,
    "s",
  );
  expect(Object.fromEntries([...matches].map(([tool, offer]) => [offer.name, tool.name]))).toEqual(
    offered,
  );
});

const text = (words) => ({ type: "text", text: words });
const both = (words) => ({ content: [text(words)], structuredContent: { id: 7, city: "Oslo" } });

test.each([
  ["the same facts in another order", both('{"city":"Oslo","id":7}'), '{"id":7,"city":"Oslo"}', []],
  ["the same facts in words", both("Order 7 goes to Oslo"), "Order 7 goes to Oslo", []],
  ["only the structure", both("It is late"), '{"id":7,"city":"Oslo"}', ["result_text_dropped"]],
  ["the structure of a labelled text", both("Order 7\nCITY: Oslo"), '{"id":7,"city":"Oslo"}', []],
  ["another number", both("Order 17, Oslo"), '{"id":7,"city":"Oslo"}', ["result_text_dropped"]],
  ["only the text", both("It is late"), "It is late", ["result_structure_dropped"]],
  ["blocks as one", { content: ["1", "2", "3"].map(text) }, "123", ["result_blocks_joined"]],
  ["blocks apart", { content: ["1", "2", "12"].map(text) }, "1\n2\n12", []],
  ["lines as one", { content: ["1\n", "2\n"].map(text) }, "1\n2\n", []],
  ["a cut", { content: [text(TEXT)] }, TEXT.slice(0, 200), ["result_cut"]],
  [
    "a bare error",
    { content: [text("No such order")], isError: true },
    "No such order",
    ["result_error_unmarked"],
  ],
  [
    "nothing that is for the user",
    { content: [{ ...text("Hello"), annotations: { audience: ["user"] } }] },
    "",
    [],
  ],
  ["the server's own base64", { content: [text(PNG)] }, PNG, ["base64_as_text"]],
  [
    "no link",
    { content: [{ type: "resource_link", uri: "file:///a" }] },
    "",
    ["result_block_dropped"],
  ],
])("of a result, the model is told %s", (_, sent, told, causes) => {
  const losses = lossesInResult(
    sent,
    { flagged: false, parts: [text(told)] },
    { tool: "getOrder", inCode: false },
  );
  expect(losses.map(({ cause }) => cause)).toEqual(causes);
});

test("a dropped text is shown by the words that the model lacks", () => {
  const answer = { flagged: false, parts: [text('{"id":7,"city":"Oslo"}')] };
  const [{ detail }] = lossesInResult(both("Oslo, 7: two days late"), answer, { tool: "get" });
  expect(detail).toMatch(/lacks “two”, “days”, “late”$/);
});

test.each([
  [
    "a success that the agent rejects",
    { content: [text("0")] },
    "Expected a record",
    ["result_refused"],
  ],
  ["a success that reads as an error", { content: [text('{"error":1}')] }, '{"error":1}', []],
  ["the server's own error", { content: [text("Gone")], isError: true }, "Gone", []],
])("an answer marked as an error, for %s", (_, sent, told, causes) => {
  const losses = lossesInResult(sent, { flagged: true, parts: [text(told)] }, { tool: "get" });
  expect(losses.map(({ cause }) => cause)).toEqual(causes);
});

test("padding, hex and paths are not taken for base64", () => {
  const others = ["x".repeat(999), "0aF9".repeat(99), "/Users/me2/Work".repeat(20)];
  expect(others.map(base64In)).toEqual([undefined, undefined, undefined]);
});
