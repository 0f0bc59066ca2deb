// What a server offers, and on which terms: capabilities, lifetimes, revisions and headers.
import { expect } from "vitest";
import { TOOL, until } from "../../support/peer.js";

const list = async (peer) => (await peer.request("tools/list")).json.result;
const names = async (peer) => (await list(peer)).tools.map(({ name }) => name);
const advertised = (peer) => peer.exchanges[0].json.result.capabilities;
const codeOf = async (peer, ...request) => (await peer.request(...request)).json.error?.code;
const base64 = (text) => `=?base64?${Buffer.from(text).toString("base64")}?=`;

export const termsCases = {
  "cache.lists:fresh": {
    era: "modern",
    async check({ peer }) {
      for (const facet of ["tools", "resources", "prompts"]) {
        const { result } = (await peer.request(`${facet}/list`)).json;
        expect(result).toMatchObject({ ttlMs: 60_000, cacheScope: "private" });
      }
    },
  },
  "cache.lists:stale": {
    era: "modern",
    async check({ peer }) {
      expect(advertised(peer).tools).toEqual({ listChanged: false });
      expect(await list(peer)).toMatchObject({ ttlMs: 500, tools: [{ name: TOOL }] });
      await expect.poll(() => names(peer), { timeout: 10_000 }).toEqual([TOOL, "added_tool"]);
    },
  },
  "cache.lists:invalidated": {
    era: "modern",
    async check({ peer }) {
      const stream = peer.listen();
      await until(() => stream.messages.length > 0);
      expect(await list(peer)).toMatchObject({ ttlMs: 60_000, tools: [{ name: TOOL }] });
      await peer.call();
      await until(() => stream.messages.length > 1);
      expect(stream.json.method).toBe("notifications/tools/list_changed");
      expect(await names(peer)).toEqual([TOOL, "added_tool"]);
      stream.close();
    },
  },
  "capabilities.partial:tools_only": {
    async check({ peer }) {
      expect(Object.keys(advertised(peer))).toEqual(["tools"]);
      expect(await codeOf(peer, "resources/list")).toBe(-32601);
      expect(await codeOf(peer, "prompts/get", { name: "valid_prompt" })).toBe(-32601);
      expect((await peer.call()).report.invocation).toBe(1);
    },
  },
  "capabilities.partial:no_tools": {
    async check({ peer, run }) {
      expect(Object.keys(advertised(peer)).sort()).toEqual(["prompts", "resources"]);
      expect(await codeOf(peer, "tools/list")).toBe(-32601);
      expect((await peer.call()).json.error.code).toBe(-32601);
      expect((await peer.request("resources/list")).json.result.resources).toHaveLength(2);
      expect((await run.facts()).executions).toBe(0);
    },
  },
  "capabilities.partial:unknown_fields": {
    check: ({ peer }) =>
      expect(advertised(peer)).toMatchObject({
        tools: { "com.example/batching": true },
        "com.example/unknown": { enabled: true },
      }),
  },
  "version.renegotiate:older": {
    era: "legacy",
    async check({ peer, run }) {
      expect(peer.exchanges[0].json.result.protocolVersion).toBe("2025-06-18");
      const stubborn = Object.assign(run.peer("legacy"), { session: peer.session });
      expect((await stubborn.notify("notifications/initialized")).status).toBe(400);
      expect((await run.rows()).at(-1).mistakes).toEqual(["wrong_version_header"]);
    },
  },
  "version.renegotiate:unsupported": {
    opens: false,
    async check({ run }) {
      const refused = await run.peer("modern").open();
      expect([refused.status, refused.json.error]).toMatchObject([
        400,
        {
          code: -32022,
          data: { supported: ["2025-11-25", "2025-06-18", "2025-03-26"], requested: "2026-07-28" },
        },
      ]);
      expect((await run.peer("legacy").open()).json.result.protocolVersion).toBe("2025-11-25");
    },
  },
  "version.renegotiate:new_header": {
    era: "modern",
    async check({ peer, run }) {
      const region = async () => (await list(peer)).tools[1].inputSchema.properties.region;
      const call = (headers) =>
        peer.call({ name: "locate_order", arguments: { region: "eu" } }, { headers });
      expect(await region()).toEqual({ type: "string" });
      for (let i = 0; i < 2; i++) expect((await call()).json.error.code).toBe(-32020);
      expect(await region()).toEqual({ type: "string", "x-mcp-header": "Region" });
      expect((await call({ "mcp-param-region": "eu" })).status).toBe(200);
      expect(await run.facts()).toMatchObject({ executions: 1, mistakes: {} });
    },
  },
  "headers.params:encoded": {
    era: "modern",
    async check({ peer }) {
      const params = {
        name: "mirror_arguments",
        arguments: { city: "Zürich", urgent: false, route: { zone: "b" } },
      };
      const right = {
        "mcp-param-city": base64("Zürich"),
        "mcp-param-urgent": "false",
        "mcp-param-zone": "b",
      };
      expect((await peer.call(params, { headers: right })).status).toBe(200);
      for (const name of Object.keys(right)) {
        const { json } = await peer.call(params, { headers: { ...right, [name]: "true" } });
        expect(json.error.code).toBe(-32020);
      }
    },
  },
  "headers.params:invalid": {
    era: "modern",
    async check({ peer }) {
      const [sound, ...odd] = (await list(peer)).tools;
      const annotations = odd.map(({ inputSchema }) =>
        Object.values(inputSchema.properties).map((it) => `${it["x-mcp-header"]}:${it.type}`),
      );
      expect([sound.name, ...annotations]).toEqual([
        TOOL,
        [":string"],
        ["Region:string", "REGION:string"],
        ["Région:string"],
        ["Filter:object"],
        ["Tags:array"],
      ]);
    },
  },
};
