import { describe, expect, test } from "vitest";
import { peer, until } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer();

async function errorOf(method, path, body) {
  const response = await server.fetch(path, { method, body });
  return { status: response.status, ...(await response.json()).error };
}

describe("runs", () => {
  test("a new account runs baseline", async () => {
    const { link } = await server.api.me();
    expect(await server.api.request("GET", "/api/scenario")).toMatchObject({
      scenario: "baseline",
      current: true,
      url: link,
      story: ["No request has arrived yet."],
    });
  });

  test("a save applies to the very next request, starts the counters again, and reaches KV", async () => {
    const client = peer((await server.api.me()).link);
    const runs = [];
    for (const errorMessage of ["one", "two", "three"]) {
      runs.push(await server.api.use({ scenario: "errors.tool_error", params: { errorMessage } }));
      expect((await client.call()).report).toMatchObject({ errorMessage, invocation: 1 });
    }
    expect((await server.api.run("current")).id).toBe(runs[2].id);
    expect(await server.api.run(runs[0].id)).toMatchObject({
      current: false,
      endedAt: expect.any(String),
      facts: { calls: 1 },
    });
    expect(await server.api.observations({ run: "current" })).toMatchObject([
      { runId: runs[2].id },
    ]);

    const kv = await server.miniflare.getKVNamespace("CONFIG");
    const saved = async () =>
      Promise.all((await kv.list()).keys.map(({ name }) => kv.get(name, "json")));
    await expect
      .poll(saved)
      .toMatchObject([{ format: 1, value: { params: { errorMessage: "three" } } }]);
  });

  test("a save lets a call finish, and ends the old run's listening streams", async () => {
    const { url } = await server.api.use({
      scenario: "baseline",
      params: { slowReportDelayMs: 1000 },
    });
    const [call, stream] = [peer(url).beginCall(), peer(url).listen()];
    await until(async () => (await server.api.run("current")).facts.requests === 2);
    await server.api.use({ scenario: "errors.tool_error" });
    expect((await stream.done).json.result.resultType).toBe("complete");
    expect((await call.done).report.scenarioId).toBe("baseline");
  });

  test("isolated runs count apart, and are listed newest first", async () => {
    const response = await server.fetch("/api/runs", {
      method: "POST",
      body: { scenario: "errors.tool_error", label: "first" },
    });
    expect(response.status).toBe(201);
    const first = await response.json();
    const second = await server.arm("errors.tool_error");
    for (const { url } of [first, second])
      expect((await peer(url).call()).json.result.isError).toBe(true);
    const { runs } = await server.api.request("GET", "/api/runs");
    expect(runs.slice(0, 2)).toMatchObject([
      { id: second.id, label: null, reached: true },
      { id: first.id, label: "first", params: { onInvocation: 1 } },
    ]);
    expect(Date.parse(runs[0].expiresAt) - Date.parse((await second.rows())[0].at)).toBe(
      7 * 86_400_000,
    );
  });

  test("ending a run ends its open requests, and keeps its record", async () => {
    const run = await server.arm(onCall({ effect: "wait", ms: 60_000, ignoreCancel: true }));
    const [call, stream] = [run.peer().beginCall(), run.peer().listen()];
    await until(async () => (await run.facts()).requests === 2);
    await run.end();
    const gone = { status: 410, headers: { "misfire-refused": "run_ended" } };
    expect(await call.done).toMatchObject(gone);
    expect((await stream.done).ending).toBe("clean");
    expect(await run.peer().call()).toMatchObject(gone);
    expect(await run.calls()).toMatchObject([
      { outcome: "refused", cancelled: false },
      { outcome: "refused" },
    ]);
  });

  test("tools takes the place of a scenario's default tool", async () => {
    const tools = [{ name: "search", result: { content: [{ type: "text", text: "found" }] } }];
    const { url } = await server.api.arm({ scenario: "errors.tool_error", tools });
    expect((await peer(url).request("tools/list")).json.result.tools).toMatchObject([
      { name: "search" },
    ]);
    expect((await peer(url).call({ name: "search" })).json.result).toMatchObject({
      isError: true,
      content: [{ text: "found" }, { text: expect.stringContaining("Tool-side failure") }],
    });
  });
});

test("a saved script can be read, armed as custom.<name>, replaced and deleted", async () => {
  const script = onCall({ effect: "reply", status: 503 });
  await server.api.request("PUT", "/api/scripts/flaky-1", { rules: [] });
  await server.api.request("PUT", "/api/scripts/flaky-1", { script });
  expect((await server.api.request("GET", "/api/scripts/flaky-1")).script).toEqual(script);
  expect((await server.api.request("GET", "/api/scripts")).scripts).toMatchObject([
    { name: "flaky-1", scenario: "custom.flaky-1" },
  ]);
  const run = await server.arm("custom.flaky-1");

  await server.api.request("DELETE", "/api/scripts/flaky-1");
  expect((await errorOf("GET", "/api/scripts/flaky-1")).status).toBe(404);
  expect((await run.peer().call()).status).toBe(503);
  expect((await run.peer().call()).report.scenarioId).toBe("custom.flaky-1");
});

describe("an error names the field, the value and the remedy", () => {
  const doing = (effect) => ({ script: onCall(effect) });
  const header = (name, value) => doing({ effect: "reply", headers: { [name]: value } });

  test.each([
    [
      { scenario: "errors.tool_eror" },
      /scenario: Unknown scenario "errors.tool_eror". Did you mean "errors.tool_error"/,
    ],
    [{ scenaro: "baseline" }, /Unknown field "scenaro". Did you mean "scenario"/],
    [
      { scenario: "errors.tool_error", params: { oninvocation: 2 } },
      /params: .*Did you mean "onInvocation"/,
    ],
    [
      { scenario: "baseline", params: { slowReportDelayMs: "5" } },
      /params.slowReportDelayMs: Got "5". Give a (whole )?number/,
    ],
    [{ scenario: "baseline", params: { slowReportDelayMs: -1 } }, /Got -1. Give at least 0/],
    [
      { scenario: "errors.tool_error", params: { times: "forever" } },
      /params.times: Got "forever". Give .* or "always"/,
    ],
    [
      { scenario: "framing.sse", params: { kind: "clrf" } },
      /params.kind: .*Did you mean "cr(lf)?"/,
    ],
    [{ scenario: "baseline", script: {} }, /not both/],
    [{}, /scenario: Missing/],
    [[], /Got \[\]. Give an object/],
    [{ script: null }, /script: Got null. Give an object/],
    [doing({ effect: "wiat" }), /script.rules.0.do.0.effect: .*Did you mean "wait"/],
    [doing({ effect: "wait" }), /do.0.ms: Missing/],
    [doing({ effect: "inject" }), /do.0.message: Missing/],
    [doing({ effect: "reply", statsu: 1 }), /Did you mean "status"/],
    [doing({ effect: "reply", status: 101 }), /Give at least 200/],
    [doing({ effect: "edit", set: { result: 1 } }), /Got "result". Give a JSON pointer/],
    [doing({ effect: "change", what: "rename_tool", name: "a" }), /newName: Missing/],
    [header("Set-Cookie", "a=b"), /Unknown header "set-cookie"/],
    [header("location", "https://other.example/"), /A redirect stays on the run/],
    [header("location", "{{url}}/../../api/me"), /A redirect stays on the run/],
    [
      header("www-authenticate", 'Bearer resource_metadata="https://other.example"'),
      /A challenge stays on the run/,
    ],
    [header("retry-after", "1\r\nx: y"), /printable ASCII/],
    [
      { script: { server: { tools: [{ name: "t", result: { content: "text" } }] } } },
      /not a tool result/,
    ],
    [{ script: { server: { tools: [{ name: "__proto__" }] } } }, /reserved/],
  ])("arming %j", async (body, message) => {
    const before = await server.api.run("current");
    expect(await errorOf("PUT", "/api/scenario", body)).toMatchObject({
      status: 400,
      code: "invalid_input",
      message: expect.stringMatching(message),
      issues: expect.any(Array),
    });
    expect((await server.api.run("current")).id).toBe(before.id);
  });

  test.each([
    ["outcom=result", /Did you mean "outcome"/],
    ["outcome=tool-error", /Did you mean "tool_error"/],
    ["limit=1001", /limit: Got 1001. Give at most 1000/],
    ["limit=ten", /limit: Got "ten"/],
    ["cursor=abc", /cursor: Got "abc". Give the nextCursor/],
    ["from=01/02/2026", /from: Got "01\/02\/2026". Give a date/],
    ["to=2026-02-30", /to: Got "2026-02-30"/],
    ["from=2026-02-02&to=2026-02-01", /later than/],
  ])("the filter %s", async (query, message) => {
    expect(await errorOf("GET", `/api/observations?${query}`)).toMatchObject({
      status: 400,
      message: expect.stringMatching(message),
    });
  });

  test("a body that is not JSON, and a run or script name that is none", async () => {
    expect(await errorOf("PUT", "/api/scenario", "{")).toMatchObject({
      status: 400,
      code: "invalid_json",
    });
    expect(await errorOf("GET", "/api/runs/nothing")).toMatchObject({
      status: 404,
      message: expect.stringContaining('"nothing"'),
    });
    expect(await errorOf("PUT", "/api/scripts/two%20words", {})).toMatchObject({
      status: 400,
      message: expect.stringContaining('name: Got "two words"'),
    });
  });
});

test("a scenario asked for by its id is as the catalog has it", async () => {
  const all = await server.api.scenarios();
  for (const scenario of all) expect(await server.api.scenarios(scenario.id)).toEqual([scenario]);
  expect(await server.api.scenarios("basline")).toEqual([]);
  expect(await server.api.request("GET", "/api/scenarios?id=")).toEqual({ scenarios: all });
});

test("the OpenAPI document is public, resolves, and describes what the routes really give", async () => {
  const document = await (await fetch(`${server.url}/api/openapi.json`)).json();
  for (const [, reference] of JSON.stringify(document).matchAll(/"\$ref":"([^"]*)"/g)) {
    expect(document.components.schemas).toHaveProperty(
      reference.replace("#/components/schemas/", ""),
    );
  }
  const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/sdk/validation/ajv");
  const paths = [
    "/api/health",
    "/api/scenarios",
    "/api/me",
    "/api/scenario",
    "/api/runs",
    "/api/scripts",
    "/api/observations",
  ];
  for (const path of paths) {
    const { schema } = document.paths[path].get.responses[200].content["application/json"];
    const check = new AjvJsonSchemaValidator().getValidator({
      ...schema,
      components: document.components,
    });
    expect([path, check(await server.api.request("GET", path)).errorMessage]).toEqual([
      path,
      undefined,
    ]);
    expect(check(null).valid).toBe(false);
  }
});
