import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { LONG_MS, peer, until } from "../support/peer.js";
import { helpers, onCall } from "../support/server.js";

const token = "a-token-that-outlasts-restarts";

/** `misfire serve` in a process group of its own, so that one signal takes workerd too. */
async function serve(data) {
  const env = { ...process.env, MISFIRE_DATA: data, MISFIRE_TOKEN: token };
  const child = spawn(process.execPath, ["bin/misfire.js", "serve", "--port", "0"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = async () => {
    if (child.signalCode === null && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  await until(() => output.includes("MCP URL"), LONG_MS);
  const [url] = /http:\/\/[\d.]+:\d+/.exec(output);
  return { ...helpers({ url, token }), url, kill };
}

test("after SIGKILL under load, every answered request has one row, none is pending, and no number is used twice", async () => {
  const data = tempFolder();
  const answered = new Map();
  let lastId = 0;

  let server = await serve(data);
  // Half of the calls take the path that stores a pending row, and half the one that does not.
  const script = {
    rules: [
      {
        when: { method: "tools/call", times: "always", chance: 0.5 },
        do: [{ effect: "wait", ms: 5 }],
      },
    ],
  };
  const saved = await server.api.use({ script });

  for (const target of [150, 500, 900]) {
    const hanging = await server.arm(onCall({ effect: "wait", ms: 60_000 }));
    hanging.peer().beginCall({}, { id: "hanging" });
    await until(async () => (await hanging.rows()).length === 1);

    const client = peer(`${server.url}/mcp`, "modern", {
      headers: { authorization: `Bearer ${token}` },
    });
    async function load() {
      while (lastId < 5000) {
        const call = await client.call({}, { id: ++lastId });
        if (call.ending !== "clean") return;
        answered.set(call.id, call.report.invocation);
      }
    }
    const loads = Promise.all(Array.from({ length: 16 }, load));
    await until(() => answered.size >= target, LONG_MS);
    await server.kill();
    await loads;
    server = await serve(data);
  }

  const exported = await (await server.fetch("/api/observations/export")).text();
  const rows = exported
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const byId = Map.groupBy(rows, ({ rpcId }) => rpcId);
  expect(
    [...answered.keys()].filter(
      (id) => byId.get(id)?.length !== 1 || byId.get(id)[0].outcome !== "result",
    ),
  ).toEqual([]);
  expect(rows.filter(({ outcome }) => outcome === "pending")).toEqual([]);
  expect(byId.get("hanging").map(({ outcome }) => outcome)).toEqual([
    "no_answer",
    "no_answer",
    "no_answer",
  ]);
  expect(new Set(answered.values()).size).toBe(answered.size);
  const current = await server.api.run("current");
  expect(current).toMatchObject({ id: saved.id, script });
  // Every row is counted. So may be a call that was never answered, and died before it had a row.
  const rowless = current.facts.requests - (rows.length - 3);
  expect(rowless).toBeGreaterThanOrEqual(0);
  expect(rowless).toBeLessThanOrEqual(lastId - (rows.length - 3));
});
