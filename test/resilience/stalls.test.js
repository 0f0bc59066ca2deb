import pMap from "p-map";
import { expect, test } from "vitest";
import { descendantsOf } from "../cli/support/processes.js";
import { ids, pause } from "../support/peer.js";
import { sharedServer } from "../support/server.js";

const server = sharedServer();

/** Stops the server again and again until `work` ends, as a busy machine does. */
async function withStalls(work) {
  const { pid } = descendantsOf(process.pid).find(({ command }) => command.includes("workerd"));
  let working = true;
  const done = work().finally(() => (working = false));
  for (let turn = 0; working; turn++) {
    process.kill(pid, "SIGSTOP");
    await pause(30);
    process.kill(pid, "SIGCONT");
    await pause(5 + (turn % 12));
  }
  return done;
}

test("a body that is broken off has all its bytes, though the server stalls", async () => {
  const run = await server.arm("framing.compressed:false_length", { times: "always" });
  const peer = run.peer("legacy");
  async function call(id) {
    if (id % 2 === 0) await run.rows({ limit: 5 });
    return peer.call({}, { id });
  }
  const calls = await withStalls(() => pMap(ids(400), call, { concurrency: 8 }));
  expect(calls.map(({ decoded }) => JSON.parse(decoded).id)).toEqual(ids(400));
});
