// The mixes on the wire. What each value must look like is written out, and not taken from its definition.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { brotliDecompressSync, gunzipSync, inflateSync, zstdDecompressSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { AXES, VALUES } from "../../catalog/axes.ts";
import { armScenario, describeScenarios } from "../../catalog/index.ts";
import PAIRWISE from "../../catalog/mixes.json" with { type: "json" };
import { sharedAccount } from "../support/account.js";
import { stdioPeer } from "../support/channel-peer.js";
import { discover } from "../support/oauth.js";
import { ERAS, until } from "../support/peer.js";
import { parseEvents } from "../support/wire.js";
import { schemaErrors } from "./sdk-schemas.js";

const server = sharedAccount();
const DECODERS = {
  gzip: gunzipSync,
  deflate: inflateSync,
  br: brotliDecompressSync,
  zstd: zstdDecompressSync,
};
const MIXES = describeScenarios("mixed")[0].cases.map(({ id, mix = [{ name: "legacy" }] }) => [
  id,
  mix.map(({ name }) => name),
]);

/** An answer with its coding undone, and its messages read by an independent parser. */
function read({ headers, bytes, chunks, method }) {
  const text = (DECODERS[headers["content-encoding"]]?.(bytes) ?? bytes).toString();
  const isSse = /^text\/event-stream/i.test(headers["content-type"]);
  const events = isSse ? parseEvents(text.replace(/^\uFEFF/, "")) : [{ data: text }];
  const data = events.map((event) => event.data).filter(Boolean);
  const messages = data.map((each) => JSON.parse(each));
  return { method, headers, chunks, text, events, raw: data.at(-1), messages, ...messages.at(-1) };
}

async function converse(run, era, values) {
  const headers = { "accept-encoding": "gzip, deflate, br, zstd" };
  if (values.includes("oauth")) {
    expect((await run.peer(era).open()).status).toBe(401);
    headers.authorization = `Bearer ${(await (await discover(run.url)).signIn()).access_token}`;
  }
  const peer = run.peer(era, { headers });
  const open = read(await peer.open());
  const list = read(await peer.request("tools/list"));
  const call = read(await peer.call({ _meta: { progressToken: 7 } }));
  const second = read(await peer.call());
  return { run, peer, era, open, list, call, second, all: [open, list, call, second] };
}

const each =
  (check) =>
  ({ all }) =>
    all.forEach(check);
const header = (name, value) => each(({ headers }) => expect(headers[name]).toEqual(value));
const type = (pattern) => header("content-type", expect.stringMatching(pattern));
const body = (pattern) => each(({ text }) => expect(text).toMatch(pattern));
const json = (pattern) => each(({ raw }) => expect(raw).toMatch(pattern));
const everywhere =
  (fields) =>
  ({ open, list, call }) => {
    for (const it of [open.result, list.result.tools[0], call.result, call.result.content[0]])
      expect(it).toMatchObject(fields);
  };

const WIRE = {
  sse: type(/^text\/event-stream/i),
  chunked: header("transfer-encoding", "chunked"),
  // The runtime makes Brotli itself, after the length is known.
  sse_length: each(({ headers }) =>
    expect("content-length" in headers).toBe(headers["content-encoding"] !== "br"),
  ),
  split({ call }) {
    expect(call.headers["transfer-encoding"]).toBe("chunked");
    if (call.headers["content-encoding"] !== "identity") return;
    for (const { bytes } of call.chunks) {
      expect(bytes.length).toBeLessThanOrEqual(127);
      expect(bytes.toString("latin1")).not.toMatch(/[\r\n\xc0-\xff]./s);
    }
  },
  gzip: header("content-encoding", "gzip"),
  deflate: header("content-encoding", "deflate"),
  brotli: header("content-encoding", "br"),
  zstd: header("content-encoding", "zstd"),
  charset: type(/^[a-z/-]+; charset=utf-8$/),
  tight_charset: type(/^[a-z/-]+;charset=UTF-8$/),
  quoted_charset: type(/^[a-z/-]+; charset="utf-8"$/),
  capitals: type(/^(Application\/JSON|Text\/Event-Stream)$/),
  crlf: body(/^([^\r\n]*\r\n)+$/),
  cr: body(/^[^\n]+\r\r$/),
  comments: body(/^\uFEFF?: .*[\r\n]+(.+[\r\n]+)*: a comment inside/m),
  data_only: each(({ text }) => expect(text).not.toMatch(/^event/m)),
  data_first: body(/^\uFEFF?data: .*\r?\n?event: message$/m),
  no_space: body(/^\uFEFF?event:message$/m),
  ids: each(({ events }) => expect(events.at(-1).id).toMatch(/\w{8}/)),
  retry: body(/^retry: ?1000[\r\n]/),
  bom: body(/^\uFEFF[\w:]/),
  priming: each(({ events }) =>
    expect(events[0]).toMatchObject({ id: expect.any(String), data: "" }),
  ),
  progress: ({ call }) =>
    expect(call.messages[0].params).toEqual({ progressToken: 7, progress: 1 }),
  spaces: json(/^ ?\{ "[^\n]+ \}\t$/),
  indented: json(/^\{\n "/),
  multiline: json(/^\{\n ?"/),
  reversed_keys: ({ list }) => expect(Object.keys(list.result.tools[0]).at(-1)).toBe("name"),
  escapes: ({ list }) => expect(list.raw).toContain('"run\\u005fconfigured'),
  unicode({ list, call }) {
    expect(list.result.tools[0].title).toBe("é € 漢 🔥");
    expect(JSON.parse(call.result.content[0].text).text).toBe("é € 漢 🔥");
  },
  unknown_fields: everywhere({ vendor: { nested: [1, null, {}] } }),
  meta: everywhere({ _meta: { "com.example/trace": 1 } }),
  long_message: ({ call }) => expect(call.raw.length).toBeGreaterThan(65_536),
  optional_fields({ open, list, call }) {
    expect(open.result.instructions).toBe("Call any tool.");
    expect(list.result.tools[0].annotations).toEqual({ title: "A tool" });
    expect(call.result).toMatchObject({
      isError: false,
      content: [{ annotations: { priority: 0.5 } }],
    });
  },
  no_description: ({ list }) => expect(list.result.tools[0]).not.toHaveProperty("description"),
  rpc_error: ({ second }) =>
    expect([second.error.code, second.result]).toEqual([-32603, undefined]),
  tool_error: ({ second }) => expect(second.result.isError).toBe(true),
  async legacy({ run, peer }) {
    const { authorization } = peer.exchanges[0].sent.headers;
    const modern = run.peer("modern", { headers: authorization ? { authorization } : {} });
    expect((await modern.open()).status).toBe(400);
  },
  session: ({ peer }) => expect(peer.session).toMatch(/^[!-~]{20,}$/),
  async no_listening({ open, peer, era }) {
    expect(open.result.capabilities.tools.listChanged).toBeFalsy();
    if (era === "legacy") expect((await peer.listen().done).status).toBe(405);
  },
  paging: ({ list }) =>
    expect(list.result).toMatchObject({ tools: [{}, {}], nextCursor: "page-2" }),
  output_schema: ({ list }) => expect(list.result.tools[0].outputSchema.type).toBe("object"),
  cache: ({ list, era }) => expect(list.result.ttlMs).toBe(era === "modern" ? 60_000 : undefined),
  oauth: async ({ run }) => expect((await run.facts()).authorizations).toBe(1),
};

const FAULTS = {
  bad_output: ({ call }) => expect(call.result.structuredContent.invocation).toBeTypeOf("string"),
  empty_result: ({ call }) => expect(call.result).not.toHaveProperty("content"),
  lost_answer: ({ call }) => expect(call.messages.filter((it) => "result" in it)).toEqual([]),
  async new_tool({ peer }) {
    const { tools } = read(await peer.request("tools/list", { cursor: "page-3" })).result;
    expect(tools).toMatchObject([{ name: "added_tool" }]);
  },
};

describe.concurrent.each(MIXES)("%s", (id, values) => {
  test.each(values.includes("legacy") ? ["legacy"] : ERAS)("on the %s wire", async (era) => {
    const run = await server.arm(id);
    expect(run.warnings).toEqual([]);
    const seen = await converse(run, era, values);
    for (const name of values) await (WIRE[name] ?? FAULTS[name])(seen);
    if (!values.some((name) => name in FAULTS)) {
      expect(seen.all.flatMap((it) => schemaErrors({ ...it, headers: {} }, era))).toEqual([]);
      expect((await run.rows()).filter(({ outcome }) => outcome === "malformed")).toEqual([]);
    }
    expect(await run.reached()).toBe(true);
    await run.end();
  });
});

test("every value has its assertion here, and its line in the manual", () => {
  expect(Object.keys(WIRE)).toEqual([...VALUES.keys()]);
  const manual = readFileSync("docs/mixes.md", "utf8") + readFileSync("docs/mix-values.md", "utf8");
  expect(Object.keys({ ...WIRE, ...FAULTS }).filter((it) => !manual.includes(`\`${it}\``))).toEqual(
    [],
  );
});

test("every two values that can be armed together are in a numbered mix", () => {
  const canBeArmed = (pair) => {
    try {
      return Boolean(armScenario(`mixed:${pair.join("+")}`, {}));
    } catch {
      return false;
    }
  };
  const names = Object.values(AXES).flatMap(Object.keys);
  const pairs = names
    .flatMap((one, at) => names.slice(at + 1).map((other) => [one, other]))
    .filter(canBeArmed);
  const isCovered = (pair) =>
    PAIRWISE.some((mix) => pair.every((it) => mix.split("+").includes(it)));
  expect(pairs.length).toBeGreaterThan(700);
  expect(pairs.filter((pair) => !isCovered(pair))).toEqual([]);
});

test("the numbered mixes keep their contents, since baselines hold their ids", () => {
  const digest = createHash("sha256").update(PAIRWISE.slice(0, 31).join()).digest("hex");
  expect(digest.slice(0, 16)).toBe("32ef005b391c4761");
});

test("a compression is used only if the client offers it, and JSON otherwise keeps its length", async () => {
  const run = await server.arm("mixed:gzip");
  const call = (offer) => run.peer("modern", { headers: { "accept-encoding": offer } }).call();
  expect((await call("br, gzip;q=0")).headers).toMatchObject({
    "content-encoding": "identity",
    "content-length": expect.any(String),
  });
  expect((await call("br, GZIP")).headers["content-encoding"]).toBe("gzip");
});

test.each(ERAS)("a %s listening stream is varied too, and is not held back", async (era) => {
  const id = `mixed:sse_length+gzip+charset+crlf+retry${era === "legacy" ? "+session" : ""}`;
  const peer = (await server.arm(id)).peer(era, { headers: { "accept-encoding": "gzip" } });
  await peer.open();
  const stream = peer.listen();
  await until(() => stream.text.startsWith("retry: 1000\r\n"));
  expect(stream.headers["content-type"]).toBe("text/event-stream; charset=utf-8");
  stream.close();
});

test.each(ERAS)("the values that stdio has a place for vary its %s lines", async (era) => {
  const peer = stdioPeer(await server.arm("mixed:split+spaces+escapes+unicode+meta"), era);
  await peer.open();
  await peer.call();
  expect(peer.lines.at(-1)).toMatch(/^ \{ ".*\\ud83d\\udd25.*com\.example\\\/trace.* \}\t$/);
  await peer.close();
});

test("a mix is an ordinary script", async () => {
  const { script } = await server.arm("mixed:crlf+charset");
  const copy = await server.arm(script);
  expect(script.expects).toEqual(["reads_answers"]);
  expect((await copy.peer().call()).text).toMatch(/^event: message\r\n/);
});

test.each([
  ["mixed:gzp", /Unknown value "gzp"\. Did you mean "gzip"\?/],
  ["mixed:constructor", /Unknown value "constructor"/],
  ["mixed:gzip+", /Unknown value ""/],
  ["mixed:gzip+brotli", /gzip and brotli cannot go together/],
  ["mixed:chunked+crlf", /chunked and sse cannot go together/],
  ["mixed:bad_output+new_tool", /bad_output and new_tool cannot go together/],
])("%s is refused", async (id, message) => {
  await expect(server.arm(id)).rejects.toThrow(message);
});

test("an arming's era turns the other era away, and is refused if nothing would be left", async () => {
  const { id } = await server.api.arm({ scenario: "listen.silent", era: "legacy" });
  expect((await server.api.run(id)).script.server.revisions).not.toContain("2026-07-28");
  await expect(server.api.arm({ scenario: "session.healthy", era: "modern" })).rejects.toThrow(
    /no modern revision/,
  );
});
