import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ApiError, connectMisfire, startMisfire } from "mcp-misfire";
import { expect, onTestFinished, test } from "vitest";
import { peer } from "../support/peer.js";
import { onCall } from "../support/server.js";
import { ROOT, user } from "./support/command.js";
import { descendantsOf, survivorsOf } from "./support/processes.js";

test("a suite starts a server, arms runs, reads their facts, and stops it", async () => {
  const misfire = await startMisfire();
  onTestFinished(misfire.stop);

  const run = await misfire.arm({ scenario: "errors.tool_error", params: { onInvocation: 2 } });
  const client = peer(run.url);
  await client.call();
  await client.call();
  expect(await run.facts()).toMatchObject({ calls: 2, faults: 1 });
  expect(await run.read()).toMatchObject({ id: run.id, reached: true });
  await run.end();
  expect(await run.record()).toMatchObject([{ outcome: "result" }, { outcome: "tool_error" }]);
  expect((await client.call()).status).toBe(410);

  const other = connectMisfire({ url: misfire.url, token: misfire.token });
  const scripted = await other.arm({ script: onCall({ effect: "reply", status: 503 }) });
  expect((await peer(scripted.url).call()).status).toBe(503);
  const refusal = await other.arm({ scenario: "basline" }).catch((error) => error);
  expect(refusal).toBeInstanceOf(ApiError);
  expect(refusal).toMatchObject({ status: 400, issues: [{ path: "scenario" }] });

  const { port } = new URL(misfire.url);
  await expect(startMisfire({ port: Number(port) })).rejects.toThrow(`Port ${port} is in use`);
  await misfire.stop();
  await expect(run.facts()).rejects.toThrow(`Cannot reach ${misfire.url}`);
});

test("a run gives its findings, and more of them with what the client passed on", async () => {
  const misfire = await startMisfire();
  onTestFinished(misfire.stop);
  const codes = async (run, passedOn) => (await run.findings(passedOn)).map(({ code }) => code);

  const failing = await misfire.arm({ scenario: "errors.tool_error", markers: true });
  expect(await failing.judge()).toMatchObject({ reached: false, reason: "No request arrived." });
  const { result } = (await peer(failing.url).call()).json;
  expect(await codes(failing)).toEqual([]);
  expect(await codes(failing, { result })).toEqual([]);
  expect(await codes(failing, { error: new Error(result.content[0].text) })).toEqual([]);
  expect(await codes(failing, { result: result.content[0].text })).toEqual(["false_success"]);

  const rich = await misfire.arm({ scenario: "result.rich_content", markers: true });
  const { content } = (await peer(rich.url).call()).json.result;
  expect(await codes(rich, { result: { content } })).toEqual([]);
  expect(await codes(rich, { result: content[0].text })).toEqual(["lost_content"]);

  const lost = await misfire.arm({
    script: onCall({ effect: "reply", status: 502, execute: true }),
  });
  const client = peer(lost.url);
  await client.call();
  await client.call();
  expect(await codes(lost)).toEqual(["repeated_execution"]);
});

test("an error that a test hands over is quoted, and no exit code is made up", async () => {
  await using misfire = await startMisfire();
  const run = await misfire.arm({ scenario: "result.rich_content", markers: true });
  await peer(run.url).call();
  const judgement = await run.judge({ error: new Error("Unknown block") });
  expect(judgement.findings).toMatchObject([
    { code: "rejects_legal", evidence: expect.stringContaining("Unknown block") },
  ]);
  expect(JSON.stringify(judgement)).not.toMatch(/exit/i);
});

test.each([
  ["forgets to stop it", (suite) => suite.type("").done],
  ["is killed", (suite) => suite.stop("SIGKILL")],
  ["gets Ctrl-C", (suite) => suite.pressCtrlC()],
])("the server goes with a suite that %s", async (_, end) => {
  const me = user({ bin: [process.execPath] });
  const library = pathToFileURL(join(ROOT, "dist/cli/index.js"));
  me.write(
    "suite.mjs",
    `import { startMisfire } from "${library}";
await startMisfire();
console.log("started");
process.stdin.resume();`,
  );
  const suite = me.start("suite.mjs");
  await suite.prints(/started/);
  const helping = descendantsOf(suite.pid);
  expect(helping.map(({ command }) => command).join()).toContain("workerd");

  await end(suite);
  await expect.poll(() => survivorsOf(helping)).toEqual([]);
  expect(readdirSync(me.path("tmp"))).toEqual([]);
});
