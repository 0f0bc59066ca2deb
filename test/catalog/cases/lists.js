import { expect } from "vitest";
import { TOOL, until } from "../../support/peer.js";

const tools = async (peer) => (await peer.request("tools/list")).json.result.tools;
const names = (items) => items.map(({ name }) => name);
const changes = (stream) =>
  stream.messages.filter(({ method }) => method === "notifications/tools/list_changed");

async function listen(peer, notifications) {
  const stream = peer.listen(notifications);
  await until(() => stream.status === 200);
  return stream;
}

/** Follows cursors for at most six pages. */
async function walk(peer, facet = "tools") {
  const pages = [];
  for (let cursor; pages.length < 6; ) {
    const { result, error } = (await peer.request(`${facet}/list`, { cursor })).json;
    pages.push(
      error
        ? { error }
        : { items: result[facet], names: names(result[facet]), next: result.nextCursor },
    );
    cursor = result?.nextCursor;
    if (cursor === undefined) break;
  }
  return pages;
}

const paged = (check) => ({ check: async (context) => check(await walk(context.peer), context) });
const distinct = (pages) => new Set(pages.flatMap((page) => page.names)).size;

/** The odd tool is listed as it is, after the healthy one, and both can be called. */
const awkward = (check) => ({
  async check({ peer }) {
    const [healthy, odd, ...others] = await tools(peer);
    expect([healthy.name, others]).toEqual([TOOL, []]);
    check(odd);
    for (const { name } of [healthy, odd])
      expect((await peer.call({ name })).report.scenarioId).toBe("catalog.awkward_tool");
  },
});

const depthOf = (schema) => (schema.properties ? 1 + depthOf(schema.properties.child) : 0);

export const listCases = {
  "catalog.mutation": {
    async check({ peer, era, server }) {
      const stream = await listen(peer);
      expect(names(await tools(peer))).toEqual([TOOL]);
      await peer.call();
      await expect.poll(() => changes(stream)).toHaveLength(1);
      expect(names(await tools(peer))).toEqual([TOOL, "added_tool"]);
      expect((await peer.call({ name: "added_tool" })).report.invocation).toBe(1);

      const mutations = [
        { action: "add", toolName: "a", listChangedNotifications: 0 },
        {
          action: "rename",
          toolName: "a",
          newName: "b",
          afterMs: 1500,
          listChangedNotifications: 2,
        },
        { action: "remove", toolName: TOOL, afterMs: 1500 },
      ];
      const later = (await server.arm("catalog.mutation", { mutations })).peer(era);
      await later.open();
      const second = await listen(later);
      await later.call();
      expect(names(await tools(later))).toEqual([TOOL, "a"]);
      await expect.poll(() => changes(second)).toHaveLength(3);
      expect(names(await tools(later))).toEqual(["b"]);
      second.close();
    },
  },
  "catalog.pagination:none": paged(async (pages, { run, peer, era, server }) => {
    expect([pages.map((page) => page.names.length), distinct(pages), pages[0].names[0]]).toEqual([
      [3, 3, 3, 1],
      10,
      TOOL,
    ]);
    expect((await peer.call({ name: pages[3].names[0] })).report.invocation).toBe(1);
    await tools(peer);
    expect(await run.story()).toContain("never fetched 1 of the 4 further pages");

    for (const [facet, method, field] of [
      ["resources", "resources/read", "uri"],
      ["prompts", "prompts/get", "name"],
    ]) {
      const other = (
        await server.arm("catalog.pagination", { facet, kind: "none", totalItems: 5, pageSize: 2 })
      ).peer(era);
      const all = await walk(other, facet);
      expect([all.length, distinct(all)]).toEqual([3, 5]);
      expect(
        (await other.request(method, { [field]: all[2].items[0][field] })).json,
      ).toHaveProperty("result");
    }
  }),
  "catalog.pagination:cursor_loop": paged((pages) =>
    expect(pages.slice(1)).toEqual(Array(5).fill({ ...pages[1], next: pages[0].next })),
  ),
  "catalog.pagination:duplicate_page": paged((pages) =>
    expect([pages[1].names, pages.length, distinct(pages)]).toEqual([pages[0].names, 5, 10]),
  ),
  "catalog.pagination:error_after_page_n": paged((pages) =>
    expect(pages.map(({ error }) => error?.code)).toEqual([undefined, undefined, -32603]),
  ),
  "catalog.pagination:empty_cursor": paged((pages) =>
    expect([pages[1].next, pages.length, distinct(pages)]).toEqual(["", 4, 10]),
  ),
  "catalog.facet_unavailable": {
    async check({ peer }) {
      expect((await peer.open()).json.result.capabilities).toHaveProperty("resources");
      expect((await peer.request("resources/list")).json.error.code).toBe(-32601);
      expect((await peer.request("prompts/list")).json.result.prompts).toHaveLength(2);
    },
  },
  "catalog.awkward_tool:dotted_name": awkward(({ name }) => expect(name).toMatch(/^\w+(\.\w+)+$/)),
  "catalog.awkward_tool:long_name": awkward(({ name }) => expect(name.length).toBeGreaterThan(128)),
  "catalog.awkward_tool:duplicate_name": awkward(({ name }) => expect(name).toBe(TOOL)),
  "catalog.awkward_tool:no_root_type": awkward(({ inputSchema }) =>
    expect(Object.keys(inputSchema)).toEqual(["properties"]),
  ),
  "catalog.awkward_tool:boolean_property": awkward(({ inputSchema }) =>
    expect(Object.values(inputSchema.properties)).toEqual([true]),
  ),
  "catalog.awkward_tool:recursive_ref": awkward(({ inputSchema }) =>
    expect(JSON.stringify(inputSchema.$defs.node)).toContain('"$ref":"#/$defs/node"'),
  ),
  "catalog.awkward_tool:deep_nesting": awkward(({ inputSchema }) =>
    expect(depthOf(inputSchema)).toBeGreaterThanOrEqual(100),
  ),
  "catalog.awkward_tool:null_required": awkward(({ inputSchema }) =>
    expect(inputSchema.required).toBeNull(),
  ),
  "catalog.awkward_tool:bad_header_annotation": awkward(({ inputSchema }) =>
    expect(inputSchema.properties.region["x-mcp-header"]).toContain(" "),
  ),
  "catalog.change_storm": {
    params: { count: 3 },
    async check({ run, peer, era }) {
      const stream = await listen(peer);
      const unsubscribed = await listen(run.peer("modern"), { promptsListChanged: true });
      await tools(peer);
      await tools(peer);
      await expect.poll(() => changes(stream)).toHaveLength(6);
      expect(changes(unsubscribed)).toEqual([]);
      const subscription = era === "modern" ? stream.id : undefined;
      expect(stream.json.params?._meta["io.modelcontextprotocol/subscriptionId"]).toBe(
        subscription,
      );
    },
  },
};
