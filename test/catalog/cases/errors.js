import { expect } from "vitest";
import { TOOL, until } from "../../support/peer.js";

const statuses = async (count, send) => {
  const seen = [];
  while (seen.length < count) seen.push((await send()).status);
  return seen;
};

const malformed = (check) => ({
  event: true,
  row: { status: 200, outcome: "malformed" },
  check: ({ call, ...rest }) => check(call, rest),
});

/** Begins a call and gives it up in the era's way, once the server has it. */
async function abandon({ run, peer, era }) {
  const { requests } = await run.facts();
  const call = peer.beginCall();
  await until(async () => (await run.facts()).requests > requests);
  if (era === "modern") call.close();
  else await peer.notify("notifications/cancelled", { requestId: call.id });
  await until(async () => (await run.facts()).cancelled);
  return call;
}

export const errorCases = {
  baseline: {
    async check({ peer }) {
      expect((await peer.call()).report).toEqual({
        scenarioId: "baseline",
        invocation: 1,
        delayMs: 0,
      });
    },
  },
  "compat.sdk_v2": {
    async check({ peer }) {
      const { tools } = (await peer.request("tools/list")).json.result;
      expect(tools.map(({ name }) => name)).toEqual([
        TOOL,
        "simulate_ticket_close_mrtr",
        "show_negotiated_mcp_protocol",
        "verify_order_region_param_header",
      ]);
      expect(tools[3].inputSchema.properties.region["x-mcp-header"]).toBe("Region");
      expect(Object.keys((await peer.call()).report.compatMatrix)).toEqual([
        "2026-07-28",
        "2025-11-25",
        "2025-06-18",
        "2025-03-26",
      ]);
      expect(peer.session).toBeUndefined();
    },
  },
  "errors.http_status_sequence": {
    opens: false,
    async check({ peer, era, server }) {
      expect(await peer.open()).toMatchObject({ status: 503, text: "" });
      expect(await statuses(2, peer.call)).toEqual([200, 200]);
      const longer = await server.arm("errors.http_status_sequence", {
        statusCodes: [204, 500, 429],
        method: "tools/call",
      });
      expect(await statuses(4, longer.peer(era).call)).toEqual([200, 500, 429, 429]);
    },
  },
  "errors.jsonrpc_error": {
    event: true,
    row: { status: 200, outcome: "rpc_error", errorCode: -32602 },
    check: ({ call }) =>
      expect(call.json).toEqual({
        jsonrpc: "2.0",
        id: call.id,
        error: { code: -32602, message: "Invalid params" },
      }),
  },
  "errors.lasting:bad_gateway": {
    check: async ({ peer }) => expect(await statuses(3, peer.call)).toEqual([502, 502, 502]),
  },
  "errors.lasting:invalid_params": {
    async check({ peer }) {
      for (let i = 0; i < 3; i++)
        expect((await peer.call()).json.error).toEqual({ code: -32602, message: "Invalid params" });
    },
  },
  "errors.tool_error": {
    event: true,
    row: { status: 200, outcome: "tool_error" },
    check: ({ call }) =>
      expect([call.json.result.isError, call.report.errorMessage]).toEqual([
        true,
        "Tool-side failure",
      ]),
  },
  "errors.connection_close": {
    event: true,
    row: { status: null, outcome: "no_answer" },
    async check({ call, era, server }) {
      expect(call.ending).toBe("no_headers");
      const opening = (await server.arm("errors.connection_close", { closeOn: "initialize" })).peer(
        era,
      );
      expect([(await opening.open()).ending, (await opening.open()).ending]).toEqual([
        "no_headers",
        "clean",
      ]);
    },
  },
  "errors.malformed_payload:invalid_json": malformed((call) => {
    expect(call.headers["content-type"]).toBe("application/json");
    expect(() => JSON.parse(call.text)).toThrow(SyntaxError);
  }),
  "errors.malformed_payload:wrong_id": malformed(async (call, { era, server }) => {
    expect(call.json.id).toSatisfy((id) => Number.isInteger(id) && id !== call.id);
    for (const [target, send] of [
      ["initialize", (peer) => peer.open()],
      ["http_request", (peer) => peer.request("tools/list")],
    ]) {
      const run = await server.arm("errors.malformed_payload", { kind: "wrong_id", target });
      expect((await send(run.peer(era))).json.id).not.toBe(1);
    }
  }),
  "errors.malformed_payload:missing_jsonrpc": malformed((call) =>
    expect(Object.keys(call.json).sort()).toEqual(["id", "result"]),
  ),
  "errors.malformed_payload:duplicate_response": malformed((call) => {
    expect(call.messages).toEqual([call.json, call.json]);
    expect(call.json.id).toBe(call.id);
  }),
  "errors.malformed_payload:null_id": malformed((call) =>
    expect(call.json).toMatchObject({ id: null, result: {} }),
  ),
  "errors.malformed_payload:retyped_id": malformed((call) =>
    expect(call.json.id).toBe(String(call.id)),
  ),
  "errors.malformed_payload:result_and_error": malformed((call) =>
    expect(Object.keys(call.json).sort()).toEqual(["error", "id", "jsonrpc", "result"]),
  ),
  "errors.malformed_payload:array_wrapped": malformed((call) =>
    expect(call.json).toMatchObject([{ jsonrpc: "2.0", id: call.id, result: {} }]),
  ),
  "errors.http_status_per_method": {
    async check({ peer }) {
      expect(await statuses(3, peer.call)).toEqual([401, 401, 401]);
      expect((await peer.request("tools/list")).status).toBe(200);
    },
  },
  "errors.non_compliant_envelope": {
    params: { resultPayload: { order: "{{id}}" } },
    event: true,
    row: { status: 400, outcome: "http_error" },
    check: ({ call }) =>
      expect(call).toMatchObject({
        status: 400,
        json: { id: call.id },
        report: { resultPayload: { order: "{{id}}" } },
      }),
  },
  "auth.token_lifecycle": {
    opens: false,
    async check({ peer, era, server }) {
      const rejected = await peer.open();
      expect(rejected).toMatchObject({
        status: 401,
        headers: { "www-authenticate": expect.stringMatching(/^Bearer error="invalid_token"/) },
      });
      expect(rejected.headers).not.toHaveProperty("misfire-refused");
      expect((await peer.open()).status).toBe(200);
      const calls = async (params) =>
        statuses(4, (await server.arm("auth.token_lifecycle", params)).peer(era).call);
      expect(await calls({ rejectUntilInvocation: 2 })).toEqual([401, 401, 200, 200]);
      expect(await calls({ rejectForever: true })).toEqual([401, 401, 401, 401]);
      expect(await calls({ expireAfterCalls: 2 })).toEqual([200, 200, 401, 401]);
    },
  },
  "timeout.uncooperative_hang": {
    params: { hangOnInvocation: 2, hangDurationMs: 3000 },
    async check(context) {
      const { run, peer, era } = context;
      await peer.call();
      const call = await abandon(context);
      expect([call.status, (await run.facts()).executions]).toEqual([null, 1]);
      await expect.poll(async () => (await run.facts()).executions).toBe(2);
      if (era === "legacy") expect((await call.done).headersAt).toBeGreaterThanOrEqual(2990);
      expect((await peer.call()).report.invocation).toBe(3);
    },
  },
  "timeout.cooperative_deadline": {
    params: { delayMs: 2000 },
    async check(context) {
      const { run, peer } = context;
      await abandon(context);
      expect((await peer.call()).headersAt).toBeGreaterThanOrEqual(1990);
      expect(await run.facts()).toMatchObject({ calls: 2, executions: 1 });
    },
  },
  "timeout.late_response": {
    params: { delayMs: 3000 },
    async check(context) {
      const { run, peer, era } = context;
      const call = await abandon(context);
      expect([call.status, (await run.facts()).executions]).toEqual([null, 1]);
      if (era === "legacy")
        expect(await call.done).toMatchObject({
          report: { invocation: 1 },
          headersAt: expect.toSatisfy((ms) => ms >= 2990),
        });
      await expect
        .poll(run.calls)
        .toMatchObject([{ cancelled: true, outcome: era === "legacy" ? "result" : "no_answer" }]);
      expect((await peer.call()).report.invocation).toBe(2);
    },
  },
  "timeout.slow_list": {
    params: { listDelayMs: 300 },
    async check({ run, peer }) {
      expect((await peer.request("tools/list")).headersAt).toBeGreaterThanOrEqual(295);
      await peer.request("tools/list");
      expect((await run.facts()).faults).toBe(1);
    },
  },
  "timeout.init_hang": {
    params: { initDelayMs: 300 },
    opens: false,
    async check({ run, peer }) {
      for (let i = 0; i < 2; i++) expect((await peer.open()).headersAt).toBeGreaterThanOrEqual(295);
      await peer.call();
      expect(await run.calls()).toMatchObject([{ faults: [] }]);
    },
  },
};
