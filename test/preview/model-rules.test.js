import { expect, test } from "vitest";
import { breachesOf, describeBreaches, RULES } from "../../cli/model-rules/index.ts";

const SOUND = { type: "object", properties: {} };
const named = (...names) => ({ tools: names.map((name) => ({ name, inputSchema: SOUND })) });
const many = (count) => named(...Array.from({ length: count }, (_, index) => `tool_${index}`));
const schema = (inputSchema, more) => ({ tools: [{ name: "tool", inputSchema, ...more }] });
const argument = (x, more) => schema({ type: "object", properties: { x } }, more);
const image = (mimeType, data) => ({ tools: [], media: [{ mimeType, data }] });
const PNG = "iVBORw0KGgoAAAANSUhEUg==";

/** For each rule: what breaks it, and the nearest thing that does not. */
const EXAMPLES = {
  name_characters: [named("orders.list"), named("orders-list_2")],
  name_form: [named("2fa"), named("_orders.list:all")],
  name_over_64: [named("a".repeat(65)), named("a".repeat(64))],
  name_over_128: [named("a".repeat(129)), named("a".repeat(128))],
  name_twice: [named("a", "a"), named("a", "A")],
  tools_over_128: [many(129), many(128)],
  tools_over_512: [many(513), many(512)],
  root_not_object: [schema({ type: "string" }), schema(undefined)],
  root_union: [schema({ ...SOUND, anyOf: [SOUND] }), argument({ anyOf: [SOUND] })],
  root_enum_or_not: [schema({ ...SOUND, not: SOUND }), argument({ enum: [1] })],
  root_without_properties: [schema({ type: "object" }), argument({ type: "object" })],
  array_without_items: [
    argument({ anyOf: [{ type: ["array", "null"] }] }),
    argument({ type: "array", items: {}, default: [{ type: "array" }] }),
  ],
  property_name: [
    schema({ type: "object", properties: { $top: {} } }),
    argument({ type: "object", properties: { $top: {} } }),
  ],
  invalid_schema: [
    argument({ type: "number", exclusiveMinimum: true }),
    schema({ ...SOUND, $schema: "http://json-schema.org/draft-07/schema#", "x-own": 1 }),
  ],
  openapi_keyword: [argument({ const: 1 }, { inOpenApiForm: true }), argument({ const: 1 })],
  image_format: [image("image/svg+xml", "PHN2Zy8+"), image("audio/wav", "UklGRg==")],
  image_svg: [image("image/svg+xml", "PHN2Zy8+"), image("image/avif", "AAAA")],
  image_mislabelled: [image("image/jpeg", PNG), image("image/png", PNG)],
  image_empty: [image("image/png", ""), image("image/png", PNG)],
  image_over_5_mib: [
    image("image/png", "A".repeat(5 * 2 ** 20 + 4)),
    image("image/png", "A".repeat(5 * 2 ** 20)),
  ],
};

const broken = ({ tools, media }, api) =>
  breachesOf(tools, { media, api }).map(({ rule }) => rule.id);

test.each(RULES)("$id finds what it says, and has a source with a date", ({ id, sources }) => {
  const [bad, good] = EXAMPLES[id];
  expect(broken(bad)).toContain(id);
  expect(broken(good)).not.toContain(id);
  expect(sources).not.toEqual([]);
  for (const { url, date } of sources)
    expect(`${url} ${date}`).toMatch(/^https:\S+ 20\d\d-\d\d-\d\d$/);
});

test("a rule holds only for the APIs that its sources name", () => {
  expect(broken(named("orders.list"), "gemini")).toEqual([]);
  expect(broken(many(129), "responses")).toEqual([]);
  expect(broken(many(129), "chat")).toEqual(["tools_over_128"]);
});

test("a finding names the APIs, the place and the source", () => {
  const { tools } = schema({ type: "object", properties: { "a/b": { type: "array" } } });
  expect(describeBreaches(breachesOf(tools))[0]).toMatchObject({
    title: "A model's API would probably refuse an array with no items",
    evidence: "tool has an array with no items at /inputSchema/properties/a~1b.",
    why: expect.stringMatching(/^OpenAI's API and Gemini's API would .*did not test.*github\.com/),
    tools: ["tool"],
  });
});

test("a schema of any depth is checked", () => {
  let deep = { type: "array" };
  for (let depth = 0; depth < 5000; depth++) deep = { type: "array", items: deep };
  expect(broken(argument(deep))).toEqual(["array_without_items"]);
});
