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
