import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { TOOL } from "../support/peer.js";
import { connect, reportOf, SDKS } from "../support/sdk-clients.js";

const server = sharedAccount();
const call = (client, name = TOOL, args = {}) => client.callTool({ name, arguments: args });
const outcomes = async (run) => (await run.calls()).map(({ outcome }) => outcome);

describe.each(SDKS)("$name", (sdk) => {
  const modern = sdk.era === "modern";

  test("baseline answers after its delay, on the client's own revision", async () => {
    const run = await server.arm("baseline", { slowReportDelayMs: 100 });
    const client = await connect(sdk, run.url);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([TOOL]);
    const result = await call(client, TOOL, { message: "hello {{id}}" });
    expect(reportOf(result)).toEqual({
      scenarioId: "baseline",
      invocation: 1,
      message: "hello {{id}}",
      delayMs: 100,
    });
    const [row] = await run.calls();
    expect(row).toMatchObject({
      outcome: "result",
      revision: modern ? "2026-07-28" : "2025-11-25",
    });
    expect(row.durationMs).toBeGreaterThanOrEqual(95);
  });

  test("the bearer token reaches the current run", async () => {
    await server.api.use({ scenario: "errors.tool_error" });
    const { url, token } = await server.api.me();
    const transport = new sdk.Transport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    });
    expect((await call(await connect(sdk, url, { transport }))).isError).toBe(true);
  });

  test("errors.http_status_sequence fails a call, and then recovers", async () => {
    const run = await server.arm("errors.http_status_sequence", { method: "tools/call" });
    const client = await connect(sdk, run.url);
    await expect(call(client)).rejects.toMatchObject(modern ? { status: 503 } : { code: 503 });
    expect(reportOf(await call(client)).invocation).toBe(2);
    expect(await outcomes(run)).toEqual(["http_error", "result"]);
    expect(await run.facts()).toMatchObject({ calls: 2, executions: 1, retries: 1 });
  });

  test("errors.jsonrpc_error is thrown, and is no success in the record", async () => {
    const run = await server.arm("errors.jsonrpc_error", { code: -31000, message: "No {{id}}" });
    const client = await connect(sdk, run.url);
    await expect(call(client)).rejects.toMatchObject({
      code: -31000,
      message: expect.stringContaining("No {{id}}"),
    });
    await call(client);
    expect(await run.calls()).toMatchObject([
      { status: 200, outcome: "rpc_error", errorCode: -31000, faults: ["error"] },
      { outcome: "result", faults: [] },
    ]);
  });

  test("errors.tool_error strikes the chosen call alone", async () => {
    const run = await server.arm("errors.tool_error", { onInvocation: 2 });
    const client = await connect(sdk, run.url);
    const results = [await call(client), await call(client), await call(client)];
    expect(results.map(({ isError }) => isError ?? false)).toEqual([false, true, false]);
    expect(reportOf(results[1])).toEqual({
      scenarioId: "errors.tool_error",
      invocation: 2,
      errorMessage: "Tool-side failure",
    });
    expect(await outcomes(run)).toEqual(["result", "tool_error", "result"]);
  });

  test.each([
    [{ action: "accept", content: { reason: "fine" } }, "accepted", "fine"],
    [{ action: "accept", content: { reason: "" } }, "invalid", null],
    [{ action: "accept", content: { reason: "far too long" } }, "invalid", null],
    [{ action: "decline" }, "decline", null],
    [{ action: "cancel" }, "cancel", null],
  ])("elicitation.approval takes %j for %s", async (answer, elicitationOutcome, approvalReason) => {
    const run = await server.arm("elicitation.approval", {
      promptMessage: "May I?",
      reasonMaxLength: 5,
    });
    const asked = [];
    const elicit = ({ params }) => {
      asked.push(params);
      return answer;
    };
    const result = await call(await connect(sdk, run.url, { elicit }));
    expect(asked).toMatchObject([{ message: "May I?", requestedSchema: { required: ["reason"] } }]);
    expect(reportOf(result)).toMatchObject({ invocation: 1, elicitationOutcome, approvalReason });
    expect(result.isError ?? false).toBe(elicitationOutcome !== "accepted");
    expect(await run.facts()).toMatchObject({ calls: 1, executions: 1, questions: 1, answers: 1 });
  });

  test("elicitation.approval reports an answer that came too late", async () => {
    const run = await server.arm("elicitation.approval", { elicitationTimeoutMs: 50 });
    const elicit = () => new Promise((resolve) => setTimeout(resolve, 600, { action: "decline" }));
    expect(reportOf(await call(await connect(sdk, run.url, { elicit }))).elicitationOutcome).toBe(
      "timeout",
    );
  });

  test("elicitation.approval tells a client that cannot be asked", async () => {
    const run = await server.arm("elicitation.approval");
    const result = call(await connect(sdk, run.url));
    if (modern) await expect(result).rejects.toMatchObject({ code: -32021 });
    else expect(reportOf(await result).elicitationOutcome).toBe("unsupported");
    expect((await run.calls())[0].status).toBe(modern ? 400 : 200);
    expect((await run.facts()).questions).toBe(0);
  });

  test("compat.sdk_v2 serves its four tools", async () => {
    const run = await server.arm("compat.sdk_v2", { sessions: true });
    const answers = [
      { action: "accept", content: { closeReason: "fixed" } },
      { action: "accept", content: {} },
      { action: "decline" },
    ];
    const client = await connect(sdk, run.url, { elicit: () => answers.shift() });
    expect((await client.listTools()).tools).toHaveLength(4);
    const report = async (...request) => reportOf(await call(client, ...request));
    const close = (args) => report("simulate_ticket_close_mrtr", { ticketId: "T-1", ...args });
    const path = modern ? "mrtr" : "bridge";

    expect((await report()).compatMatrix["2026-07-28"]).toMatchObject({
      stateless: { available: true },
      stateful: { available: false },
    });
    expect(await close({ closeReason: "given" })).toMatchObject({
      path: "upfront",
      closeReason: "given",
    });
    expect(await close()).toMatchObject({ path, closeReason: "fixed" });
    expect(await close()).toMatchObject({ path, closeReason: "completed" });
    expect(await close()).toMatchObject({ path: "cancelled" });
    expect(await report("show_negotiated_mcp_protocol")).toMatchObject({
      negotiatedProtocolVersion: modern ? "2026-07-28" : "2025-11-25",
      isMrtrSupported: modern,
      transportMode: modern ? "stateless" : "stateful",
    });
    expect(
      await report("verify_order_region_param_header", { region: "eu", orderId: "7" }),
    ).toMatchObject({
      receivedParamHeader: modern ? "eu" : null,
      headerMatchesBody: modern,
    });
  });

  test("compat.sdk_v2 gives guidance to a client that cannot be asked", async () => {
    const client = await connect(sdk, (await server.arm("compat.sdk_v2")).url);
    expect(reportOf(await call(client, "simulate_ticket_close_mrtr", { ticketId: 1 })).path).toBe(
      "guidance",
    );
  });

  test("the valid resource and prompt are taken, and the invalid ones are not", async () => {
    const run = await server.arm("baseline");
    const client = await connect(sdk, run.url);
    expect((await client.listResources()).resources.map(({ name }) => name)).toEqual([
      "valid_resource",
      "invalid_resource",
    ]);
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
      "valid_prompt",
      "invalid_prompt",
    ]);
    expect(
      (await client.readResource({ uri: "test://resources/valid" })).contents[0].text,
    ).toContain("plain text");
    const { messages } = await client.getPrompt({
      name: "valid_prompt",
      arguments: { topic: "owls" },
    });
    expect(messages).toMatchObject([
      { role: "user", content: { text: expect.stringContaining("owls") } },
    ]);
    await expect(client.readResource({ uri: "test://resources/invalid" })).rejects.toThrow(/uri/);
    await expect(client.getPrompt({ name: "invalid_prompt" })).rejects.toThrow(/role/);
    expect((await run.rows()).slice(-4).map(({ outcome }) => outcome)).toEqual([
      "result",
      "result",
      "malformed",
      "malformed",
    ]);
  });
});
