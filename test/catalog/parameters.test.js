import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { peer, TOOL } from "../support/peer.js";

const server = sharedAccount();
const tools = [{ name: "get_order" }, { name: "create_order" }];

test("an event with a tool strikes that tool only, and counts its calls", async () => {
  const params = { tool: "create_order", onInvocation: 2 };
  const { url } = await server.api.arm({ scenario: "http.html_error", params, tools });
  const statuses = [];
  for (const name of ["get_order", "create_order", "get_order", "create_order", "create_order"])
    statuses.push((await peer(url).call({ name })).status);
  expect(statuses).toEqual([200, 200, 200, 502, 200]);
});

/** Where a scenario's first kind strikes something else. */
const KINDS_THAT_STRIKE_A_CALL = {
  "stdio.noise": "json_log",
  "stdio.stderr": "flood",
  "stdio.framing": "long_line",
};

test("every scenario that counts calls takes a tool, and aims its rules on calls at it", async () => {
  const counting = (await server.api.scenarios()).filter(({ paramsSchema }) =>
    Object.keys(paramsSchema.properties).some((name) => /onInvocation|AfterCalls/i.test(name)),
  );
  expect(counting.length).toBeGreaterThan(30);
  for (const { id, paramsSchema } of counting) {
    const more = "expireAfterCalls" in paramsSchema.properties && { expireAfterCalls: 1 };
    const kind = KINDS_THAT_STRIKE_A_CALL[id];
    const run = await server.arm(id, { tool: TOOL, kind, ...more });
    const onCalls = run.script.rules.filter(({ when }) => when.method === "tools/call");
    expect(new Set(onCalls.map(({ when }) => when.name)), id).toEqual(new Set([TOOL]));
    await run.end();
  }
});

test.each([
  ["errors.connection_close", { closeOn: "initialize" }],
  ["errors.malformed_payload", { target: "http_request" }],
  ["auth.token_lifecycle", {}],
])("%s refuses a tool when its fault is not aimed at calls", async (id, params) => {
  await expect(server.arm(id, { ...params, tool: TOOL })).rejects.toThrow(
    /params\.tool: .* not tool calls/,
  );
});

test.each([
  "stdio.noise:banner",
  "stdio.stderr:chatty",
  "stdio.framing:crlf",
  "stdio.framing:split_writes",
])("%s, which never stops, refuses to be aimed or counted", async (id) => {
  for (const [name, value] of Object.entries({ tool: TOOL, times: 2, onInvocation: 2 }))
    await expect(server.arm(id, { [name]: value })).rejects.toThrow(`params.${name}: This kind`);
});

test("a status for a method is sent as given, and 200 to a request is the normal answer", async () => {
  const rules = {
    "tools/call": 202,
    ping: 204,
    "tools/list": 200,
    "notifications/initialized": 200,
  };
  const client = (await server.arm("errors.http_status_per_method", { rules })).peer("legacy");
  expect(await client.call()).toMatchObject({ status: 202, text: "" });
  expect((await client.request("ping")).status).toBe(204);
  expect((await client.notify("notifications/initialized")).status).toBe(200);
  expect((await client.request("tools/list")).json.result.tools).toHaveLength(1);
});

test("a case's id arms its scenario with its kind", async () => {
  const run = await server.arm("framing.sse:cr", { kind: "cr" });
  expect(run).toMatchObject({ scenario: "framing.sse", params: { kind: "cr" } });
  expect((await server.arm("result.empty:empty_content", { times: 2 })).params).toEqual({
    kind: "empty_content",
    onInvocation: 1,
    times: 2,
  });
});

test.each([
  ["framing.sse:crfl", {}, /Unknown kind "crfl"\. Did you mean "cr(lf)?"\? The kinds of/],
  ["framing.sse:", {}, /Unknown kind ""/],
  ["framing.sse:constructor", {}, /Unknown kind "constructor"/],
  ["baseline:slow", {}, /baseline has no kinds/],
  ["framing.sse:crlf", { kind: "cr" }, /params\.kind: Got "cr", but the case's id says "crlf"/],
  ["catalog.pagination:none", { kind: "cursor_loop" }, /the case's id says "none"/],
])("%s with %j is refused", async (id, params, message) => {
  await expect(server.arm(id, params)).rejects.toThrow(message);
});
