// What passes between a client and the user's server arrives as it was sent, or is refused at once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { ERAS, until } from "../support/peer.js";
import { settings } from "../support/properties.js";
import { always, start } from "../support/server.js";
import { fixture, inFrontOf } from "./support.js";

const raw = JSON.rawJSON;
const BIG = raw("1234567890123456789");

/** Each number becomes an object with its digits, so that a comparison sees every one. */
const read = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === "number" ? { source } : value));
const digitsOf = (value) => read(JSON.stringify(value));
const messagesOf = ({ headers, events, text }) =>
  headers["content-type"] === "text/event-stream"
    ? events.filter(({ data }) => data).map(({ data }) => read(data))
    : [read(text)];

const number = fc
  .oneof(
    fc.stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,3})?$/),
    fc.constantFrom("9007199254740993", "-0", "1.0", "1e400", "1e-400", "0.10"),
  )
  .map((digits) => raw(digits));
const key = fc.oneof(
  fc.string({ unit: "binary", maxLength: 5 }),
  fc.constantFrom("__proto__", "constructor", "toJSON", "rawJSON", "_meta", "uri", "7"),
);
// Node's readline, which the fixture uses, ends a line at these two separators.
const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\ud800", "{{fill:9}}", "\n"));
const isOneLine = (value) => !/[\u2028\u2029]/.test(JSON.stringify(value));
const object = fc
  .letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      number,
      text,
      fc.constantFrom(null, true),
      tie("array"),
      tie("object"),
    ),
    array: fc.array(tie("value"), { maxLength: 4 }),
    object: fc.array(fc.tuple(key, tie("value")), { maxLength: 5 }).map(Object.fromEntries),
  }))
  .object.filter(isOneLine);
const forAny = (...rest) => fc.assert(fc.asyncProperty(...rest), settings(10));

const SERVERS = ["stdio", "json", "sse"].flatMap((wire) => ERAS.map((era) => [wire, era]));

describe.each(SERVERS)("in front of a server on %s, of the %s era", (wire, serverEra) => {
  let [server, child] = [];
  beforeAll(async () => {
    const command = fixture("mirror.js", wire, serverEra);
    if (wire !== "stdio") child = spawn(command[0], command.slice(1));
    const upstream = child ? `${(await once(child.stdout, "data"))[0]}`.trim() : { command };
    server = await start({ upstream });
  });
  afterAll(async () => {
    await server?.stop();
    child?.kill();
  });

  async function connect(era, script = "baseline") {
    const client = (await server.arm(script)).peer(era, { capabilities: { elicitation: {} } });
    await client.open();
    const call = (name, args, more) => client.call({ name, arguments: args, ...more });
    const heard = async () =>
      (await call("heard", {})).json.result.content[0].text.split("\n").map(read);
    return { client, call, heard };
  }
  const asText = (parts) =>
    Object.fromEntries(Object.entries(parts).map(([name, it]) => [name, JSON.stringify(it)]));
  const withoutEra = ({ resultType, _meta, ...result }) => result;
  const EMPTY = JSON.stringify({ content: [] });

  describe.each(ERAS)("for a %s client", (era) => {
    test("arguments and results are unchanged", async () => {
      const { call, heard } = await connect(era);
      await forAny(object, object, async (given, value) => {
        const result = {
          content: [
            { type: "text", text: "", value },
            { type: "hologram", value },
          ],
          structuredContent: value,
          unknown: value,
        };
        const args = { ...given, ...asText({ result: { ...result, _meta: { value } } }) };
        const more = { unknown: given, _meta: { given } };
        const got = messagesOf(await call("say", args, more)).at(-1).result;
        expect([withoutEra(got), got._meta.value]).toEqual(digitsOf([result, value]));
        const { params } = (await heard()).at(-1);
        expect([params.arguments, params.unknown, params._meta.given]).toEqual(
          digitsOf([args, given, given]),
        );
      });
    });

    test("errors are unchanged", async () => {
      const { call } = await connect(era);
      const code = fc.constantFrom(-32002, -32602, -32042, -32021, -32022, -32601, 7, BIG);
      await forAny(code, object, async (code, value) => {
        const error = { code, message: "No", data: { ...value, uri: "a://b" }, unknown: value };
        expect(messagesOf(await call("say", asText({ error }))).at(-1).error).toEqual(
          digitsOf(error),
        );
      });
    });

    test("lists are unchanged", async () => {
      const { client, call } = await connect(era);
      const facet = fc.constantFrom("tools", "resources", "prompts");
      await forAny(facet, object, async (facet, value) => {
        const item = { name: "a", uri: "a://b", annotations: { value }, unknown: value };
        const items = [{ ...item, inputSchema: { type: "object", default: value } }, item];
        const list = { [facet]: items, unknown: value, ttlMs: 5, cacheScope: "public" };
        await call("stock", asText({ [`${facet}/list`]: { ...list, _meta: { value } } }));
        const got = messagesOf(await client.request(`${facet}/list`)).at(-1).result;
        expect([withoutEra(got), got._meta.value]).toEqual(digitsOf([list, value]));
      });
      await call("stock", {});
      await client.request("tools/list");
    });

    if (wire !== "json")
      test("progress, a question and its answer are unchanged", async () => {
        const { client, call, heard } = await connect(era);
        const progress = { progress: raw("1.0"), total: BIG, unknown: [BIG] };
        const working = await call(
          "say",
          { ...asText({ progress }), result: EMPTY },
          { _meta: { progressToken: "p" } },
        );
        expect(messagesOf(working)[0].params).toEqual(
          digitsOf({ ...progress, progressToken: "p" }),
        );

        const id = { type: "integer", maximum: BIG, unknown: BIG };
        const question = {
          message: "Which?",
          requestedSchema: { type: "object", properties: { id } },
          unknown: BIG,
        };
        const answer = { action: "accept", content: { id: BIG }, unknown: BIG };
        const params = { name: "say", arguments: { ...asText({ question }), result: EMPTY } };
        const before = client.exchanges.length;
        await client.callAndAnswer(() => answer, params);
        const [asked] = messagesOf(client.exchanges[before]);
        expect(
          (asked.params ? asked : Object.values(asked.result.inputRequests)[0]).params,
        ).toEqual(digitsOf(question));
        const got = (await heard()).at(-1);
        expect(got.result ?? got.params.inputResponses.q).toEqual(digitsOf(answer));
      });
  });

  if (wire !== "json" && serverEra === "legacy")
    test("a client's refusal is unchanged", async () => {
      const { client, heard } = await connect("legacy");
      const question = { message: "Which?", requestedSchema: { type: "object", properties: {} } };
      const call = client.beginCall({
        name: "say",
        arguments: { ...asText({ question }), result: EMPTY },
      });
      await until(() => call.messages.length > 0);
      const error = { code: -32002, message: "No", data: { id: BIG } };
      await client.post({ jsonrpc: "2.0", id: call.messages[0].id, error }).done;
      await call.done;
      expect((await heard()).at(-1).error).toEqual(digitsOf(error));
    });

  test("an edit of the request changes only what it names", async () => {
    const edit = { effect: "edit", on: "request", set: { "/params/arguments/added": 1 } };
    const { call, heard } = await connect("modern", { rules: [always("tools/call", edit)] });
    await call("say", { id: BIG, result: EMPTY });
    expect((await heard()).at(-1).params.arguments).toEqual(
      digitsOf({ id: BIG, result: EMPTY, added: 1 }),
    );
  });

  if (wire !== "stdio" && serverEra === "modern")
    test("an argument is still copied to its header", async () => {
      const { call, heard } = await connect("legacy");
      const { json } = await call("keyed", { key: raw("7.0"), id: BIG });
      expect(json.result.content[0].text).toBe("7");
      expect((await heard()).at(-1).params.arguments).toEqual(
        digitsOf({ key: raw("7.0"), id: BIG }),
      );
    });

  test.each([
    ["not valid JSON", '"result":{"content":[],"mean":NaN}'],
    ["neither a result object", '"result":null'],
    ["nested more than 500 deep", `"result":{"deep":${"[".repeat(20_000)}${"]".repeat(20_000)}}`],
  ])("a response is refused with the words %s, and the next call works", async (words, member) => {
    const { call } = await connect("modern");
    const { headers, json } = await call("say", { member });
    expect([headers["misfire-refused"], json.error.message]).toEqual([
      "upstream_failed",
      expect.stringContaining(words),
    ]);
    expect((await call("say", { result: EMPTY })).json.result.content).toEqual([]);
  });
});

describe("a line of more than 40 MiB on stdio", () => {
  const server = () => ({ command: fixture("mirror.js", "stdio", "legacy") });
  const tool = { name: "long", arguments: { mebibytes: 41 } };
  const WORDS = "it wrote a line of more than 40 MiB";

  test("is refused through an upstream, and the next call works", async () => {
    const client = (await (await inFrontOf(server())).arm("baseline")).peer();
    const { headers, json } = await client.call(tool);
    expect([headers["misfire-refused"], json.error.message]).toEqual([
      "upstream_failed",
      expect.stringContaining(WORDS),
    ]);
    expect((await client.call({ name: "keyed" })).json.result.content).toHaveLength(1);
  });

  test("is named by a check, which does not call it a timeout or a stray line", async () => {
    const me = user();
    const checks = [
      { steps: [{ tool }] },
      { tool, expected: "success" },
      { gate: "conformance", protocol: "2025-11-25", tools: [tool] },
    ];
    await me.run(
      "check",
      "--config",
      me.write("c.yaml", { server: server(), checks }),
      "--json",
      "out.json",
    );
    const results = me.readJson("out.json").checks;
    expect(results).toHaveLength(checks.length);
    for (const result of results) {
      const reasons = [...result.reasons, result.attempts[0].detail];
      expect(reasons.join()).toContain(WORDS);
      expect(reasons.join()).not.toMatch(/no answer|not an MCP message/);
    }
  });
});
