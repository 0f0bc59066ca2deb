import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS } from "../../cli/agents/agent.ts";
import { WrittenRecipe } from "../../cli/recipes/recipe.ts";
import { connectMisfire } from "../../dist/cli/index.js";
import { at, ROOT, user } from "../cli/support/command.js";
import { client, shell, sweeper } from "../cli/support/sweep.js";
import { sharedAccount } from "../support/account.js";
import { reportOf, stdioPeer } from "../support/channel-peer.js";
import { peer } from "../support/peer.js";

const server = sharedAccount();
const sweep = sweeper(server);
const STDIO = ["--transport", "stdio"];
const driverOf = (name) => [process.execPath, join(ROOT, "clients/drivers", name)];

const MESSAGES = [
  '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}',
  '{"jsonrpc":"2.0","method":"notifications/initialized"}',
  '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_configured_test_scenario"}}',
];
/** It reads two answers and leaves, whatever becomes of the server. */
const CARELESS = shell(
  `mkfifo out.$$; printf '%s\\n' '${MESSAGES.join("' '")}' | {command} > out.$$ 2>&1 & head -n 2 out.$$`,
);

test("a plain command that leaves a stubborn server behind has a leak, and a case of HTTP is not run", async () => {
  const only = "stdio.stubborn:ignores_eof,errors.tool_error,http.html_error";
  const { cases, findings, transport } = await sweep([...STDIO, "--only", only], CARELESS);
  expect(transport).toBe("stdio");
  expect(findings).toMatchObject([{ code: "leak", cases: ["stdio.stubborn:ignores_eof"] }]);
  expect(findings[0].rerun).toContain("--transport stdio");
  expect(cases).toMatchObject([
    { summary: "A result whose isError is true.", reached: true },
    {
      status: "inapplicable",
      reason: "stdio has no HTTP status or headers.",
      facts: { processStarts: 0 },
    },
    { reached: true },
  ]);
});

test("over HTTP, a case of stdio does not apply, and nor does HTTP+SSE to a client without it", async () => {
  const { cases, code } = await sweep(
    ["--only", "stdio.exit:mid_call,sse.healthy"],
    client("--open"),
  );
  expect([code, ...cases.map(({ status, reason }) => `${status}: ${reason}`)]).toEqual([
    0,
    "inapplicable: It is for stdio: add --transport stdio.",
    "inapplicable: The client does not fall back to HTTP+SSE, which is optional.",
  ]);
});

test("a client that goes to the URL does not pass for one of stdio", async () => {
  const { code, stopped } = await sweep([...STDIO, "--only", "baseline"], client());
  expect([code, stopped.message]).toEqual([2, expect.stringContaining("never started the server")]);
});

test("{command} and a baseline each need their transport", async () => {
  const me = user();
  expect((await sweep([], CARELESS, me)).stderr).toContain("Add --transport stdio");
  const old = me.write("old.json", { cases: [] });
  expect((await sweep([...STDIO, "--baseline", old], CARELESS, me)).stderr).toContain("over http");
});

test.each(["sdk-1.js", "sdk-2.js"])(
  "%s works on stdio, and falls back to HTTP+SSE",
  async (name) => {
    const onStdio = await sweep(
      [...STDIO, "--only", "elicitation.approval,stdio.noise:banner"],
      driverOf(name),
    );
    const onSse = await sweep(["--only", "sse.healthy,sse.endpoint:relative"], driverOf(name));
    expect([...onStdio.cases, ...onSse.cases]).toMatchObject(
      Array(4).fill({ reached: true, findings: [], client: { outcome: "success" } }),
    );
  },
);

test("a check takes the transport from its flag or its client, and a pattern skips the other's cases", async () => {
  const me = user();
  const command = driverOf("careful.js");
  const restart = { scenario: "stdio.exit:after_answer", expected: { processStarts: { min: 2 } } };
  const other = { scenario: "session.h*", expected: "success" };
  const run = (client, ...flags) =>
    me.run(
      "check",
      at(server),
      "--config",
      me.write("c.json", { client, checks: [restart, other] }),
      "--json",
      "out.json",
      flags,
    );
  for (const given of [[{ command, transport: "stdio" }], [{ command }, ...STDIO]]) {
    expect((await run(...given)).code).toBe(0);
    expect(me.readJson("out.json").summary).toMatchObject({ total: 2, skipped: 1 });
  }
});

test.each([
  ["listens, and then posts to the run's URL", {}, true, "inapplicable"],
  [
    "listens in a revision of Streamable HTTP",
    { "mcp-protocol-version": "2025-11-25" },
    false,
    "inapplicable",
  ],
  ["falls back, and never finds the endpoint", {}, false, "applicable"],
])("a client that %s", async (_, headers, postsAgain, status) => {
  const run = await connectMisfire(server).arm({ scenario: "sse.endpoint:relative" });
  await peer(run.url, "legacy").open();
  const stream = await fetch(run.url, { headers: { accept: "text/event-stream", ...headers } });
  if (postsAgain) await peer(run.url, "legacy").open();
  await stream.body.cancel();
  const { applicable } = await run.judge({ error: new Error("It did not connect") });
  expect(applicable ? "applicable" : "inapplicable").toBe(status);
});

test("the library gives a run's command, and judges what came through it", async () => {
  const run = await connectMisfire(server).arm({ scenario: "stdio.framing:crlf", markers: true });
  expect(run.command()).toBe(run.command());
  const own = stdioPeer(undefined, "modern", { command: [run.command()], env: { PATH: "" } });
  const response = await own.call();
  expect([reportOf(response).invocation, await own.close()]).toEqual([1, 0]);
  expect(await run.judge({ result: response.result })).toMatchObject({
    reached: true,
    findings: [],
  });
});

test.each(["codex", "claude", "gemini", "qwen", "opencode", "copilot"])(
  "on stdio, the recipe of %s has the command and no URL",
  (name) => {
    const text = (transport) => JSON.stringify(new WrittenRecipe(AGENTS, name).on(transport));
    expect(text("stdio").match(/\{(url|command)\}/g)).toEqual(["{command}"]);
    expect(text("http").match(/\{(url|command)\}/g)).toEqual(["{url}"]);
  },
);

test("a client that goes over HTTP passes nothing on stdio", async () => {
  const me = user();
  const config = { client: { command: client() }, scenario: "baseline", expected: "success" };
  const check = await me.run("check", at(server), STDIO, "--config", me.write("c.json", config));
  expect([check.code, check.stdout + check.stderr]).toEqual([
    2,
    expect.stringContaining("never started the server"),
  ]);
  expect(await sweep([...STDIO, "--only", "baseline"], client())).toMatchObject({
    code: 2,
    cases: [{ reason: expect.stringContaining("never started") }],
  });
  const uncontrolled = [...STDIO, "--only", "errors.tool_error", "--skip", "baseline"];
  expect(await sweep(uncontrolled, client())).toMatchObject({
    code: 2,
    stopped: { cause: "no_requests" },
  });
});
