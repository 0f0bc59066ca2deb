import { expect } from "vitest";
import { TOOL } from "../../support/peer.js";

const list = async (peer, params) => (await peer.request("tools/list", params)).json.result;

const oddTool = (check) => ({
  async check(context) {
    const [sound, odd, ...others] = (await list(context.peer)).tools;
    expect([sound.name, others]).toEqual([TOOL, []]);
    await check(odd, context);
  },
});

/** Each page's cursor and number of items. */
async function pagesOf(peer, cursor) {
  const { tools, nextCursor } = await list(peer, { cursor });
  return [[cursor, tools.length], ...(nextCursor ? await pagesOf(peer, nextCursor) : [])];
}

export const oddListCases = {
  "catalog.nulls:next_cursor": {
    check: async ({ peer }) =>
      expect(await list(peer)).toMatchObject({ tools: [{ name: TOOL }], nextCursor: null }),
  },
  "catalog.nulls:annotations": oddTool((tool) => expect(tool.annotations).toBeNull()),
  "catalog.awkward_tool:prefix_overflow": oddTool(({ name }) => expect(name).toMatch(/^\w{60}$/)),
  "catalog.awkward_tool:very_deep": oddTool(({ inputSchema }) => {
    let depth = 0;
    for (let level = inputSchema.properties.child; level.properties; level = level.properties.child)
      depth++;
    expect(depth).toBe(500);
  }),
  "catalog.awkward_tool:remote_ref": oddTool(async ({ inputSchema }, { run, server }) => {
    const { $ref } = inputSchema.properties.query;
    expect($ref).toMatch(new RegExp(`^${server.url}/`));
    expect($ref).not.toContain(run.url.split("/").at(-1));
    expect(await (await fetch($ref)).json()).toEqual({ type: "string" });
    expect((await run.rows()).at(-1)).toMatchObject({
      method: "schema/fetch",
      status: 200,
      mistakes: [],
    });
    expect((await fetch($ref.replace("/schema.json", ""), { method: "POST" })).ok).toBe(false);
  }),
  "catalog.awkward_tool:rich_keywords": oddTool(({ inputSchema }) =>
    expect(Object.keys(inputSchema)).toEqual(
      expect.arrayContaining(["$schema", "$defs", "allOf", "if", "else", "additionalProperties"]),
    ),
  ),
  "catalog.pagination:empty_page": {
    check: async ({ peer }) =>
      expect((await pagesOf(peer)).map(([, size]) => size)).toEqual([3, 3, 0, 3, 1]),
  },
  "catalog.pagination:awkward_cursor": {
    async check({ peer }) {
      const pages = await pagesOf(peer);
      expect(pages.map(([, size]) => size)).toEqual([3, 3, 3, 1]);
      const [cursor] = pages[2];
      expect(cursor).toMatch(/^ .*\+.*%20.*".* $/);
      expect((await peer.request("tools/list", { cursor: cursor.trim() })).json.error.code).toBe(
        -32602,
      );
    },
  },
  "http.list_fails": {
    async check({ peer }) {
      expect(await peer.request("tools/list")).toMatchObject({ status: 503, text: "" });
      expect((await list(peer)).tools).toHaveLength(1);
    },
  },
};
