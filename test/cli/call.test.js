import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { pause } from "../support/peer.js";
import { onCall } from "../support/server.js";
import { at, user } from "./support/command.js";
import { controlsIn, HOSTILE } from "./support/hostile.js";

const server = sharedAccount();
const call = (...words) => user().run("call", at(server), ...words);
const callJson = async (...words) => JSON.parse((await call("--json", ...words)).stdout);
const reportOf = ({ result }) => JSON.parse(result.content[0].text);

test.each([
  ["success", 0, ["baseline"]],
  ["tool_error", 1, ["errors.tool_error"]],
  ["protocol_error", 1, ["errors.jsonrpc_error"]],
  ["transport_error", 1, ["errors.connection_close"]],
  ["timeout", 1, ["timeout.uncooperative_hang", "--timeout", "2"]],
])("it tells %s from the rest, and exits %i", async (outcome, code, words) => {
  const done = await call("--scenario", words);
  expect(done.stdout).toMatch(/^Revision {2}2026-07-28\nTools {5}run_configured_test_scenario\n/);
  expect(done.stdout).toContain(`\nOutcome   ${outcome}\n`);
  expect(done.stdout.includes("\nCode      -32602\n")).toBe(outcome === "protocol_error");
  expect(done.code).toBe(code);
});

test("with no server it starts a private one, shows the record, and leaves nothing", async () => {
  const me = user();
  const { stdout } = await me.run(
    ["call", "--scenario", "errors.http_status_sequence"],
    ["--param", "statusCodes=502,200", "--param", "method=tools/call"],
  );
  expect(stdout).toMatch(/^Error +HTTP 502/m);
  expect(stdout).toMatch(/^ {2}tools\/call +502 +http_error +fault: reply$/m);
  expect(stdout).toContain("1 request met a fault.");
  expect(readdirSync(me.path(), { recursive: true })).toEqual(["tmp"]);
});

test("--protocol speaks a legacy revision, at a run's own URL", async () => {
  const run = await server.arm("baseline");
  const { stdout } = await user().run("call", "--url", run.url, "--protocol", "2025-06-18");
  expect(stdout).toContain("Revision  2025-06-18\n");
  expect((await run.rows())[0]).toMatchObject({ method: "initialize", revision: "2025-06-18" });
  expect(await run.calls()).toMatchObject([{ revision: "2025-06-18", outcome: "result" }]);
});

test("a scenario of the legacy era is called in that era", async () => {
  const { stdout, code } = await call("--scenario", "session.healthy");
  expect([stdout.split("\n")[0], code]).toEqual(["Revision  2025-11-25", 0]);
});

test("with no scenario it calls the current run, by the token", async () => {
  await server.api.use({ scenario: "errors.tool_error", params: { errorMessage: "Current" } });
  expect(reportOf(await callJson()).errorMessage).toBe("Current");
});

test("an argument gets the type that the tool's schema gives it", async () => {
  const called = await callJson(
    ["--scenario", "compat.sdk_v2", "--tool", "simulate_ticket_close_mrtr"],
    ["--arg", "ticketId=7", "--arg", "closeReason=true"],
  );
  expect(reportOf(called)).toMatchObject({ ticketId: 7, closeReason: "true" });
});

test("it reads a resource and gets a prompt, and a broken one is a protocol error", async () => {
  const [resource, prompt, ...broken] = await Promise.all([
    callJson("--resource", "test://resources/valid"),
    callJson("--prompt", "valid_prompt", "--arg", "topic=1.10"),
    callJson("--resource", "test://resources/invalid"),
    callJson("--prompt", "invalid_prompt"),
  ]);
  expect(resource.result.contents).toMatchObject([{ uri: "test://resources/valid" }]);
  expect(prompt.result.messages[0].content.text).toContain("1.10");
  expect(broken).toMatchObject([{ outcome: "protocol_error" }, { outcome: "protocol_error" }]);
});

describe("an elicitation is put to the person", () => {
  const asking = (...words) =>
    user().start("call", at(server), "--json", "--scenario", "elicitation.approval", words);

  test("who may think for longer than the timeout", async () => {
    const command = asking("--timeout", "2", "--param", "promptMessage=Ship it?");
    await command.prints(/The server asks: Ship it\?\n\[a\]ccept/);
    await pause(2200);
    command.answer("perhaps");
    command.answer("a");
    await command.prints(/Reason:/i);
    command.answer("It is Friday");
    expect(reportOf(JSON.parse((await command.done).stdout))).toMatchObject({
      elicitationOutcome: "accepted",
      approvalReason: "It is Friday",
    });
  });

  test.each([
    ["accepted", "2025-11-25", "yes\nFine\n"],
    ["decline", "2026-07-28", "d\n"],
    ["cancel", "2026-07-28", ""],
  ])("and is %s on %s after the input %j", async (elicitationOutcome, revision, input) => {
    const { stdout } = await asking("--protocol", revision).type(input).done;
    expect(reportOf(JSON.parse(stdout))).toMatchObject({ elicitationOutcome });
  });
});

describe("OAuth needs no browser", () => {
  test.each([
    ["oauth.healthy", "2025-11-25", [], { authorizations: 1, tokenRefreshes: 0 }],
    ["oauth.token_expiry", "2026-07-28", ["--param", "onInvocation=1"], { tokenRefreshes: 1 }],
    ["oauth.scope_step_up", "2026-07-28", [], { authorizations: 2 }],
  ])("in %s, on %s", async (scenario, revision, words, facts) => {
    const { stdout, code } = await call("--scenario", scenario, "--protocol", revision, words);
    const [, id] = /The record of run (\w+)/.exec(stdout);
    expect(stdout).toContain("OAuth     signed in");
    expect((await server.api.run(id)).facts).toMatchObject({ executions: 1, ...facts });
    expect(code).toBe(0);
  });

  test.each([
    ["oauth.bad_callback:wrong_state", /another state/],
    ["oauth.always_401", /401/],
  ])("and %s ends in an error", async (scenario, message) => {
    expect(await callJson("--scenario", scenario)).toMatchObject({
      outcome: "transport_error",
      error: expect.stringMatching(message),
    });
  });
});

test("--script arms a file, and the server's text stays text", async () => {
  const me = user();
  const script = me.write("script.json", onCall({ effect: "error", code: 1, message: HOSTILE }));
  const { stdout } = await me.run("call", at(server), "--script", script);
  expect(stdout).toMatch(/^Error .*\\u001b\[2J.* PASS forged/m);
  expect(controlsIn(stdout)).toEqual([]);
});

test.each([
  [["--scenario", "errors.tool_eror"], /Did you mean "errors.tool_error"/],
  [["--scenario", "baseline", "--param", "slow"], /--param takes name=value, and got "slow"/],
  [["--param", "times=2"], /--param needs a scenario/],
  [["--scenario", "baseline", "--token", ""], /wants an API token\. Give --token/],
  [["--url", "localhost:8787"], /--url takes a URL such as/],
])("it refuses %j", async (words, message) => {
  expect(await call(words)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
