import { expect } from "vitest";
import { until } from "../../support/peer.js";

const resultOf = async (peer, method, params) => (await peer.request(method, params)).json.result;
const read = async (peer, uri) => (await resultOf(peer, "resources/read", { uri })).contents;
const STATUS = "test://resources/status";
const REVIEW = { name: "review", arguments: { topic: "tea" } };

/** The first request fails in the way that `check` says, and the second works. */
const failsOnce = (method, params, check, given) => ({
  params: given,
  async check({ peer, era }) {
    const began = performance.now();
    check(await peer.request(method, params), era, performance.now() - began);
    expect(await resultOf(peer, method, params)).toBeDefined();
  },
});

const failures = (id, method, params, errorIn) => ({
  [`${id}:error`]: failsOnce(method, params, ({ json }, era) =>
    expect(json.error).toMatchObject(errorIn(era)),
  ),
  [`${id}:lost`]: failsOnce(method, params, ({ headers, messages }) =>
    expect([headers["content-type"], messages]).toEqual(["text/event-stream", []]),
  ),
  [`${id}:stalls`]: failsOnce(method, params, (_, __, ms) => expect(ms).toBeGreaterThan(145), {
    stallMs: 150,
  }),
});

const inPages = (facet) => ({
  async check({ peer }) {
    const sizes = [];
    for (let page = {}; sizes.length === 0 || page.nextCursor; sizes.push(page[facet].length))
      page = await resultOf(peer, `${facet}/list`, { cursor: page.nextCursor });
    expect(sizes).toEqual([3, 3, 3, 1]);
  },
});

export const readCases = {
  "catalog.pagination:resources": inPages("resources"),
  "catalog.pagination:prompts": inPages("prompts"),
  "resources.contents:several": {
    async check({ peer }) {
      const { resources } = await resultOf(peer, "resources/list");
      expect(resources.at(-1)).toEqual({ uri: "test://resources/folder", name: "folder" });
      const contents = await read(peer, "test://resources/folder");
      expect(contents.map((it) => ("blob" in it ? "blob" : "text"))).toEqual([
        "text",
        "blob",
        "text",
        "text",
      ]);
      expect(new Set(contents.map(({ uri }) => uri)).size).toBe(4);
    },
  },
  "resources.contents:binary": {
    async check({ peer }) {
      const [{ uri, blob }] = await read(peer, "test://resources/file");
      const bytes = Buffer.from(blob, "base64");
      expect([uri, bytes[0], bytes.length]).toEqual(["test://resources/file", 0xff, 150_009]);
    },
  },
  "resources.contents:odd_uris": {
    async check({ peer }) {
      const uris = (await resultOf(peer, "resources/list")).resources
        .slice(2)
        .map(({ uri }) => uri);
      for (const [n, uri] of uris.entries())
        expect(await read(peer, uri)).toEqual([{ uri, text: `Resource ${n}.` }]);
      const parsed = uris.map((uri) => new URL(uri).href).filter((it) => !uris.includes(it));
      expect([uris.length, parsed.length]).toEqual([4, 2]);
      expect((await peer.request("resources/read", { uri: parsed[0] })).json).toHaveProperty(
        "error",
      );
    },
  },
  ...failures("resources.fails", "resources/read", { uri: STATUS }, (era) => ({
    code: era === "modern" ? -32602 : -32002,
    data: { uri: STATUS },
  })),
  "resources.changed:announced": {
    async check({ peer, era, run }) {
      if (era === "legacy")
        expect(await resultOf(peer, "resources/subscribe", { uri: STATUS })).toEqual({});
      const stream = peer.listen({ resourceSubscriptions: [STATUS] });
      await until(async () => (await run.facts()).openStreams > 0);
      expect((await read(peer, STATUS))[0].text).toContain("0 times");
      await peer.call();
      await expect
        .poll(() => stream.messages.at(-1))
        .toMatchObject({
          method: "notifications/resources/updated",
          params: { uri: STATUS },
        });
      expect((await read(peer, STATUS))[0].text).toContain("1 times");
    },
  },
  "resources.changed:unannounced": {
    era: "modern",
    async check({ peer }) {
      await peer.call();
      expect(await resultOf(peer, "resources/read", { uri: STATUS })).toMatchObject({
        ttlMs: 0,
        contents: [{ text: expect.stringContaining("1 times") }],
      });
    },
  },
  "prompts.messages:conversation": {
    async check({ peer }) {
      const { prompts } = await resultOf(peer, "prompts/list");
      expect(Object.keys(prompts.at(-1)).sort()).toEqual(["arguments", "description", "name"]);
      const { messages } = await resultOf(peer, "prompts/get", REVIEW);
      expect(messages.map(({ role }) => role)).toEqual(["user", "assistant"]);
    },
  },
  "prompts.messages:blocks": {
    async check({ peer }) {
      const { messages } = await resultOf(peer, "prompts/get", REVIEW);
      expect(messages.map(({ content }) => content.type).join(" ")).toBe(
        "text text image image audio resource_link resource",
      );
    },
  },
  ...failures("prompts.fails", "prompts/get", REVIEW, () => ({ code: -32603, data: { line: 12 } })),
  "instructions.long": {
    async check({ peer }) {
      const { instructions } = (await peer.open()).json.result;
      expect(instructions).toMatch(/^Call the tools.{5000,}as the first\.$/s);
    },
  },
};
