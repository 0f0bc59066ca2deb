// What happens around a sweep, and is no fault of its client.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { LONG_MS, until } from "../support/peer.js";
import { at, user } from "./support/command.js";
import { descendantsOf } from "./support/processes.js";
import { proxy } from "./support/proxy.js";
import { CLIENT, client, shell, sweeper } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);
const IDS = ["baseline", "errors.tool_error", "http.html_error"];
const IN_TURN = ["--only", IDS.join(), "--concurrency", "1"];

/** When it meets the last case's 502, it writes the file "waiting", and stays until there is a "go". */
const WAITING = shell(
  `${CLIENT} > out; cat out; if grep -q '"status":502' out; then touch waiting; until [ -e go ]; do sleep 0.05; done; fi`,
);
const untilWaiting = (me) => until(() => existsSync(me.path("waiting")), LONG_MS);

test.each([
  ["SIGINT", 130, (command) => command.pressCtrlC()],
  ["SIGTERM", 143, (command) => command.stop("SIGTERM")],
])("a sweep that %s cuts short writes what it has", async (signal, code, interrupt) => {
  const me = user();
  const files = ["--json", "out.json", "--junit", "out.xml"];
  const command = me.start("sweep", IN_TURN, files, "--", WAITING);
  await untilWaiting(me);
  expect(await interrupt(command)).toMatchObject({
    code,
    stdout: expect.stringContaining("1 not run"),
    stderr: expect.stringContaining(`cut short by ${signal}`),
  });
  expect(me.readJson("out.json")).toMatchObject({
    stopped: { cause: "interrupted" },
    cases: [{ id: IDS[0] }, { id: IDS[1] }],
    notRun: [IDS[2]],
  });
  expect(me.read("out.xml")).toContain('errors="1"');
});

test("a sweep with --current says when another has replaced its run", async () => {
  const me = user();
  const first = sweep(["--only", IDS.join(), "--current"], WAITING, me);
  await untilWaiting(me);
  expect((await sweep(["--only", "baseline", "--current"], client())).code).toBe(0);
  me.write("go", "");
  expect(await first).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("replaced the account's current run"),
    stopped: { cause: "replaced" },
    notRun: [IDS[2]],
  });
});

test("Misfire and its server may stand still, and the careful client is not blamed", async () => {
  const me = user();
  const { url, token, command: serving } = await me.serve();
  const only = [
    "--only",
    "errors.connection_close,session.expired:not_found,timeout.late_response",
  ];
  const command = me.start(
    "sweep",
    at({ url, token }),
    only,
    "--client",
    "careful",
    "--json",
    "out.json",
  );
  const headers = { authorization: `Bearer ${token}` };
  const isHeld = async () => {
    const response = await fetch(`${url}/api/observations?outcome=pending`, { headers });
    return (await response.json()).observations.some(
      (it) => it.scenario === "timeout.late_response" && it.method === "tools/call",
    );
  };
  await until(isHeld, LONG_MS);

  const stopped = [command, serving, ...descendantsOf(serving.pid)];
  try {
    for (const { pid } of stopped) process.kill(pid, "SIGSTOP");
    // Longer than the runner's patience with a step.
    await sleep(10_000);
  } finally {
    for (const { pid } of stopped) process.kill(pid, "SIGCONT");
  }
  expect((await command.done).code).toBe(0);
  expect(me.readJson("out.json")).toMatchObject({ findings: [], notRun: [] });
});

describe("a request to Misfire's API that gets no answer", () => {
  const passOn = (answer, response) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));

  test("is sent again, whichever it is", async () => {
    const dropped = new Set();
    let arms = false;
    const front = await proxy(server, passOn, ({ method, url }) => {
      const kind = `${method} ${url.replace(/\?.*|(?<=runs\/).*/, "")}`;
      arms ||= kind === "POST /api/runs";
      const isOurs = url.startsWith("/api/") && url !== "/api/health";
      return arms && isOurs && !dropped.has(kind) && dropped.add(kind);
    });
    const { code, cases } = await sweeper(front)(IN_TURN, client());
    expect([code, cases.map(({ id }) => id)]).toEqual([0, IDS]);
    expect([...dropped]).toEqual(
      expect.arrayContaining(["POST /api/runs", "GET /api/observations", "DELETE /api/runs/"]),
    );
  });

  test("ends the sweep if that lasts, and what it has is written", async () => {
    const me = user();
    let isDown = false;
    const swept = sweeper(await proxy(server, passOn, () => isDown))(IN_TURN, WAITING, me);
    await untilWaiting(me);
    isDown = true;
    me.write("go", "");
    expect(await swept).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("At http.html_error: Cannot reach"),
      stopped: { cause: "error" },
      cases: [{ id: IDS[0] }, { id: IDS[1] }],
      notRun: [IDS[2]],
    });
  });
});
