import { once } from "node:events";
import { stdioPeer } from "../support/channel-peer.js";
import { ids, pause } from "../support/peer.js";
import { always, start } from "../support/server.js";
import { beginTask, TASK_CAPABILITIES } from "../support/tasks.js";
import { fixture } from "../upstream/support.js";
import { ISOLATE_MIB } from "./tools.js";

const HANG = { effect: "wait", ms: 600_000 };
const DOUBLE = { effect: "edit", set: { "/result/twice": ["{{response}}", "{{response}}"] } };
const LARGE_SCRIPT = {
  rules: ids(50).map((rule) =>
    always(
      "tools/call",
      ...ids(20).map((at) => ({ effect: "edit", set: { [`/result/${at}`]: rule } })),
    ),
  ),
};

/** Gives a function that tells what the Worker's isolate holds after a collection, in MiB. */
async function inspect({ miniflare }) {
  const socket = new WebSocket(new URL("/core:user:misfire", await miniflare.getInspectorURL()));
  await once(socket, "open");
  const ask = (method) =>
    new Promise((resolve) => {
      socket.onmessage = ({ data }) =>
        JSON.parse(data).id === 1 && resolve(JSON.parse(data).result);
      socket.send(JSON.stringify({ id: 1, method }));
    });
  return async () => {
    await ask("HeapProfiler.takeHeapSnapshot");
    const { usedSize, backingStorageSize } = await ask("Runtime.getHeapUsage");
    return (usedSize + backingStorageSize) / 2 ** 20;
  };
}

/** A server, and a way to begin `count` things on it and report its heap while they are open. */
async function watched(report, options) {
  const server = await start(options, (miniflare) => ({ ...miniflare, inspectorPort: 0 }));
  const held = await inspect(server);
  async function measure(label, count, begin) {
    const begun = [];
    while (begun.length < count) {
      begun.push(await begin());
      await pause(10);
    }
    await pause(2000);
    report(`Heap with ${count} ${label} / an isolate's limit`, (await held()) / ISOLATE_MIB, {
      max: 0.5,
    });
    for (const each of begun) each.close?.();
  }
  return { server, measure, [Symbol.asyncDispose]: server.stop };
}

/** Valid use that asks for far more than a Worker has. */
export async function heap(report) {
  await ofItsOwn(report);
  await ofAnUpstream(report);
}

async function ofItsOwn(report) {
  await using watch = await watched(report);
  const { server, measure } = watch;
  const everyCall = (...effects) => server.arm({ rules: [always("tools/call", ...effects)] });
  async function calls(label, count, effects, message) {
    const run = await everyCall(...effects);
    await measure(label, count, () => run.peer().beginCall({ arguments: { message } }));
  }

  await calls("waiting calls of 1 MB", 80, [HANG], "x".repeat(1e6));
  const doubling = [...ids(6).map(() => DOUBLE), { ...HANG, at: "body" }];
  await calls("open calls that double their answer", 30, doubling, "x".repeat(2000));
  await measure("listening runs of large scripts", 200, async () =>
    (await server.arm(LARGE_SCRIPT)).peer().listen(),
  );

  const tasks = await server.arm({ server: { tasks: { workMs: "forever" } } });
  await measure("times 100 tasks that never end", 100, () => {
    const peer = tasks.peer("modern", { capabilities: TASK_CAPABILITIES });
    return Promise.all(ids(100).map(() => beginTask(peer)));
  });

  const large = await everyCall({ effect: "edit", fields: { big: "{{fill:30000000}}" } });
  await measure("stdio clients that each leave 300 MB unread", 10, () => {
    const peer = stdioPeer(large, "modern", { deafTo: "stdout" });
    for (const _ of ids(10)) peer.beginCall();
    return { close: () => peer.child.kill() && peer.listen("stdout") };
  });
}

async function ofAnUpstream(report) {
  await using watch = await watched(report, { upstream: { command: fixture("unruly.js") } });
  for (const [label, work] of [
    ["upstream calls with 30 MB of progress held back", { count: 300, size: 100_000 }],
    ["upstream calls with a result of 10 MB held back", { resultSize: 10_000_000 }],
  ]) {
    const run = await watch.server.arm({ rules: [always("tools/call", { ...HANG, at: "ran" })] });
    await watch.measure(label, 20, async () => {
      const params = { name: "work", arguments: work, _meta: { progressToken: 1 } };
      const call = run.peer().beginCall(params);
      await pause(500);
      return call;
    });
  }
}
