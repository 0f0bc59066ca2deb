import { describe, expect, test } from "vitest";
import { ERAS, peer, TOOL } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";
import { exchange } from "../support/wire.js";

const server = sharedServer({ settings: { ALLOWED_ORIGINS: "https://app.example" } });
const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

function expectRefusal(response, status, reason, text) {
  expect({ status: response.status, reason: response.headers["misfire-refused"] }).toEqual({
    status,
    reason,
  });
  expect(response.json).toMatchObject({
    jsonrpc: "2.0",
    error: { message: expect.stringMatching(text) },
  });
}

describe("credentials", () => {
  test("the token, the API token, the owner's token and the link all open the current run", async () => {
    await server.api.use({ scenario: "baseline" });
    const { url, token, apiToken, link } = await server.api.me();
    const bearers = [`Bearer ${token}`, `bearer   ${apiToken}  `, `BEARER ${server.token}`];
    const peers = [
      ...bearers.map((authorization) => peer(`${url}/`, "modern", { headers: { authorization } })),
      peer(`${link}/`),
    ];
    const invocations = [];
    for (const each of peers) invocations.push((await each.call()).report.invocation);
    expect(invocations).toEqual([1, 2, 3, 4]);
  });

  test("a run's URL works with needless escapes in it", async () => {
    const run = await server.arm("baseline");
    const url = run.url.replace("/mcp/", "/%6Dcp/").replaceAll("_", "%5F");
    expect((await peer(url).call()).report.invocation).toBe(1);
  });

  test("a wrong credential says so, and records nothing", async () => {
    const { url, token, link } = await server.api.me();
    const before = await server.api.observations();
    const forge = (sealed) => sealed.slice(0, -1) + (sealed.endsWith("0") ? "1" : "0");
    const as = (authorization) => peer(url, "modern", { headers: { authorization } }).call();
    expectRefusal(await peer(url).call(), 401, "bad_token", /has no token/);
    expectRefusal(await as(`Bearer ${forge(token)}`), 401, "bad_token", /not valid/);
    expectRefusal(await as(`Bearer ${link.split("/").at(-1)}`), 401, "bad_token", /not valid/);
    for (const wrong of [forge(link), `${url}/${token}`, `${link}/more`, `${url}/%E0%A4%A`]) {
      expectRefusal(await peer(wrong).call(), 404, "bad_key", /key in this URL/);
    }
    expect(await server.api.observations()).toEqual(before);
  });

  test("the MCP token does not open the API", async () => {
    const { token } = await server.api.me();
    const response = await server.fetch("/api/me", {
      headers: { authorization: `Bearer ${token}` },
    });
    expect(response.status).toBe(401);
    expect((await response.json()).error.message).toMatch(/opens \/mcp only/);
  });
});

describe("bad input", () => {
  test.each([
    ["nothing", "", 400, "invalid_json", /empty/],
    ["not JSON", "{nope", 400, "invalid_json", /not JSON/],
    ["bytes that are not text", Buffer.from([0xff, 0xfe, 0]), 400, "invalid_json", /not JSON/],
    ["a number", "7", 400, "not_json_rpc", /not an object/],
    ["an empty batch", [], 400, "not_json_rpc", /empty batch/],
    ["a batch of nonsense", [null], 400, "not_json_rpc", /not an object/],
    ["no version", { id: 1, method: "ping" }, 400, "not_json_rpc", /"jsonrpc"/],
    ["a null id", { ...PING, id: null }, 400, "not_json_rpc", /"id"/],
    ["a numeric method", { ...PING, method: 1 }, 400, "not_json_rpc", /"method"/],
    ["params in an array", { ...PING, params: [] }, 400, "not_json_rpc", /"params"/],
    ["65 levels", nested(65), 413, "too_deep", /more than 64 deep/],
    ["400,000 levels", nested(400_000), 413, "too_deep", /more than 64 deep/],
    ["one byte too many", " ".repeat(2 ** 20 + 1), 413, "too_large", /1 MiB/],
    ["eight times too many", " ".repeat(2 ** 23), 413, "too_large", /1 MiB/],
  ])(
    "a body of %s is refused, and recorded as malformed",
    async (_, body, status, reason, cause) => {
      const run = await server.arm("baseline");
      expectRefusal(await run.peer("legacy").post(body).done, status, reason, cause);
      expect(await run.rows()).toMatchObject([
        { phase: "malformed", outcome: "refused", status, params: null },
      ]);
    },
  );

  test("a chunked body is held to the same limit", async () => {
    const { peer } = await server.arm("baseline");
    const chunked = (body) => peer("legacy").post(body, { "transfer-encoding": "chunked" }).done;
    expectRefusal(await chunked(" ".repeat(2 ** 20 + 1)), 413, "too_large", /1 MiB/);
    expect((await chunked(JSON.stringify(PING).padEnd(2 ** 20))).json.result).toEqual({});
  });

  test.each(ERAS)(
    "a %s request that is JSON-RPC but wrong gets the SDK's own error",
    async (era) => {
      const client = (await server.arm("baseline")).peer(era);
      expect((await client.request("no/such/method")).json.error.code).toBe(-32601);
      for (const name of ["no_such_tool", "constructor", "__proto__"]) {
        expect((await client.call({ name })).json.error.code).toBe(-32602);
      }
      expect((await client.request("tools/list", { cursor: "page-9" })).json.error.code).toBe(
        -32602,
      );
      expect((await client.call({ arguments: { message: 5 } })).json.result.isError).toBe(true);
    },
  );

  test("a requestState that the run did not seal is rejected", async () => {
    const client = async () =>
      (await server.arm("elicitation.approval")).peer("modern", {
        capabilities: { elicitation: {} },
      });
    const { requestState } = (await (await client()).call()).json.result;
    const inputResponses = { question: { action: "accept", content: { reason: "yes" } } };
    expect((await (await client()).call({ requestState, inputResponses })).json.error.code).toBe(
      -32602,
    );
  });
});

describe("the protocol", () => {
  test.each(["2025-11-25", "2025-06-18", "2025-03-26"])(
    "%s is negotiated, with no session",
    async (revision) => {
      const client = (await server.arm("baseline")).peer("legacy", { revision });
      expect((await client.open()).json.result.protocolVersion).toBe(revision);
      expect(client.session).toBeUndefined();
      for (const method of ["GET", "DELETE", "PUT"])
        expect((await client.http(method).done).status).toBe(405);
    },
  );

  test("a script can narrow the revisions", async () => {
    const run = await server.arm({ server: { revisions: ["2025-06-18"] } });
    expect((await run.peer("legacy").open()).json.result.protocolVersion).toBe("2025-06-18");
    expect((await run.peer("modern").open()).status).toBe(400);
  });

  test("a charset and a byte order mark make no difference", async () => {
    const client = (await server.arm("baseline")).peer("legacy");
    const response = await client.post(`\uFEFF${JSON.stringify(PING)}`, {
      "content-type": "application/json; charset=UTF-8",
    }).done;
    expect(response.json.result).toEqual({});
  });

  test("a subscription's id may hold a line separator", async () => {
    const client = (await server.arm("baseline")).peer("modern");
    const stream = client.begin("subscriptions/listen", { notifications: {} }, { id: "a\u2028b" });
    expect((await stream.done).json).toMatchObject({ id: "a\u2028b", result: {} });
  });

  test("a call owes nothing to the calls before it, however those ended", async () => {
    const run = await server.arm(onCall({ effect: "wait", at: "headers", ms: 60_000 }));
    const call = (message, options) => run.peer().call({ arguments: { message } }, options);
    const abandoned = run.peer().beginCall();
    await expect.poll(run.facts).toMatchObject({ executions: 1 });
    expect((await call("a")).report).toMatchObject({ invocation: 2, message: "a" });
    abandoned.close();
    await expect.poll(run.facts).toMatchObject({ cancelled: true });
    expect((await call("b")).report).toMatchObject({ invocation: 3, message: "b" });
    expect((await call("c", { headers: { "mcp-name": "another" } })).status).toBe(400);
    expect((await call(4)).json.result.isError).toBe(true);
    const messages = [..."defghijk"];
    const answers = await Promise.all(messages.map((message) => call(message, { id: message })));
    expect(answers.map(({ json, report }) => json.id + report.message)).toEqual(
      messages.map((message) => message + message),
    );
  });

  test("a batch is served healthy, as one row", async () => {
    const run = await server.arm(onCall({ effect: "reply", status: 503 }));
    const call = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: TOOL } });
    const { json } = await run
      .peer("legacy", { revision: "2025-03-26" })
      .post([call("a"), PING, call("b")]).done;
    expect(
      json.map(({ id, result }) => [
        id,
        result.content && JSON.parse(result.content[0].text).invocation,
      ]),
    ).toEqual([
      ["a", 1],
      [1, undefined],
      ["b", 2],
    ]);
    expect(await run.rows()).toMatchObject([{ method: "batch", outcome: "result", faults: [] }]);
    expect(await run.facts()).toMatchObject({ requests: 1, calls: 2, executions: 2 });
  });

  test("on 2026-07-28 a missing or wrong parameter header gets -32020", async () => {
    const client = (await server.arm("compat.sdk_v2")).peer("modern");
    const params = {
      name: "verify_order_region_param_header",
      arguments: { region: "eu", orderId: "1" },
    };
    for (const headers of [{}, { "mcp-param-region": "us" }]) {
      expect(await client.call(params, { headers })).toMatchObject({
        status: 400,
        json: { error: { code: -32020 } },
      });
    }
  });
});

describe("browsers", () => {
  test("a scripted response can do nothing in one", async () => {
    const run = await server.arm({
      rules: [
        {
          when: { method: "listen" },
          do: [
            {
              effect: "reply",
              headers: { "content-type": "text/html" },
              body: "<script>1</script>",
            },
          ],
        },
      ],
    });
    const navigation = await exchange(run.url, {
      method: "GET",
      headers: { "sec-fetch-mode": "navigate" },
    });
    expect(navigation.text).toContain("This is an MCP endpoint");
    const scripted = await run.peer("legacy").listen().done;
    expect(scripted.text).toBe("<script>1</script>");
    for (const { headers } of [navigation, scripted, await peer(`${server.url}/mcp`).call()]) {
      expect(headers).toMatchObject({
        "content-security-policy": "sandbox; default-src 'none'",
        "x-content-type-options": "nosniff",
        "referrer-policy": "no-referrer",
        "x-frame-options": "DENY",
      });
    }
  });

  test.each(["http://localhost:6274", "https://app.example"])(
    "a page at %s may call, with CORS",
    async (origin) => {
      const run = await server.arm("baseline");
      const preflight = await exchange(run.url, {
        method: "OPTIONS",
        headers: { origin, "access-control-request-headers": "mcp-param-region" },
      });
      expect(preflight).toMatchObject({
        status: 204,
        headers: {
          "access-control-allow-origin": origin,
          "access-control-allow-headers": "mcp-param-region",
        },
      });
      const call = await run.peer("modern", { headers: { origin } }).call();
      expect(call).toMatchObject({
        status: 200,
        headers: { "access-control-allow-origin": origin },
      });
      expect(await run.rows()).toHaveLength(1);
    },
  );

  test.each(["https://other.example", "http://localhost.other.example", "null"])(
    "a page at %s may not",
    async (origin) => {
      const run = await server.arm("baseline");
      const call = await run.peer("modern", { headers: { origin } }).call();
      expectRefusal(call, 403, "foreign_origin", /ALLOWED_ORIGINS/);
      expect(call.headers).not.toHaveProperty("access-control-allow-origin");
      expect(await run.rows()).toMatchObject([
        { outcome: "refused", status: 403, method: "tools/call" },
      ]);
    },
  );

  test("a local server refuses a foreign Host", async () => {
    const run = await server.arm("baseline");
    expectRefusal(
      await run.peer("modern", { headers: { host: "rebound.example" } }).call(),
      403,
      "foreign_host",
      /--public-url/,
    );
  });

  test.each([
    "/.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource/mcp",
    "/oauth/x/token",
    "/register",
    "/api/nothing",
  ])("%s is a JSON 404, and not the console", async (path) => {
    const response = await fetch(server.url + path);
    expect(response.status).toBe(404);
    expect((await response.json()).error.code).toBe("not_found");
  });
});
