import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { until } from "../support/peer.js";
import { at, fixture, user } from "./support/command.js";
import { survivorsOf } from "./support/processes.js";
import { CLIENT, client, shell, sweeper } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);

test("--current goes through the account's one URL, with --tools, and puts back what was there", async () => {
  const me = user();
  const before = await server.api.use({ scenario: "http.html_error", params: { status: 504 } });
  const result = { content: [{ type: "text", text: "order {{invocation}}" }] };
  const { cases } = await sweep(
    ["--only", "baseline,errors.jsonrpc_error", "--current", "--tools"].concat(
      me.write("tools.json", [{ name: "create_order", result }]),
    ),
    client("--url", before.url, "--tool", "create_order"),
    me,
  );
  expect(cases).toMatchObject([
    {
      reached: true,
      client: { output: { outcome: "success", text: expect.stringMatching(/^order 1 /) } },
    },
    { reached: true, client: { outcome: "protocol_error" } },
  ]);
  expect((await server.api.run("current")).script).toEqual(before.script);
});

test("--current puts back what was there after Ctrl-C too", async () => {
  const me = user();
  await server.api.use({ scenario: "http.html_error" });
  const command = me.start("sweep", at(server), "--current", "--", fixture("family.js", "pids"));
  await until(() => existsSync(me.path("pids")));
  expect((await server.api.run("current")).scenario).toBe("baseline");

  expect((await command.pressCtrlC()).code).toBe(130);
  expect((await server.api.run("current")).scenario).toBe("http.html_error");
  await expect.poll(() => survivorsOf(me.readJson("pids"))).toEqual([]);
});

/** After one JSON-RPC error it sends nothing more, until its file is removed. */
const gateway = shell(
  `test -e wedged && exit 1; ${CLIENT} > out; grep -q protocol_error out && touch wedged; true`,
);
const cases = ["--current", "--only", "errors.{jsonrpc_error,connection_close},http.html_error"];

test("a gateway that one case wedges is blamed for that case, and for no other", async () => {
  const { code, stderr, findings, notRun } = await sweep(cases, gateway);
  expect(stderr).toContain("It did not recover after case errors.jsonrpc_error.");
  expect(findings).toContainEqual(
    expect.objectContaining({
      code: "no_recovery",
      severity: "high",
      cases: ["errors.jsonrpc_error"],
      rerun: expect.stringContaining(" --current "),
    }),
  );
  expect([code, notRun.at(-1)]).toEqual([2, "http.html_error"]);
});

test("--before-each resets it, and what that starts lives on", async () => {
  const me = user();
  const reset =
    "rm -f wedged; echo $MCP_URL >> resets; test -e pid || { sleep 60 & echo $! > pid; }";
  const done = await sweep([...cases, "--before-each", reset], gateway, me);
  const pid = me.readJson("pid");
  onTestFinished(() => process.kill(pid));
  expect([done.code, done.cases.map(({ reached }) => reached)]).toEqual([0, [true, true, true]]);
  expect(me.read("resets").match(/\/mcp\//g)).toHaveLength(4);
  expect(survivorsOf([{ pid }])).toHaveLength(1);
});

test("a --before-each that fails stops the sweep, which keeps what it has", async () => {
  const flags = ["--only", "baseline,http.html_error", "--before-each", "mkdir once"];
  expect(await sweep(flags, client())).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/At http\.html_error: --before-each exited 1\. It said: mkdir/),
    cases: [{ id: "baseline" }],
    notRun: ["http.html_error"],
  });
});
