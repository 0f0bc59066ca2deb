import { once } from "node:events";
import { ids, pause } from "../support/peer.js";
import { always, start } from "../support/server.js";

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

/** Valid use that asks for far more than a Worker has. */
export async function heap(report) {
  const server = await start({}, (options) => ({ ...options, inspectorPort: 0 }));
  const held = await inspect(server);
  async function measure(label, count, begin) {
    const exchanges = [];
    while (exchanges.length < count) {
      exchanges.push(await begin());
      await pause(10);
    }
    await pause(2000);
    report(`Heap with ${count} ${label}, MiB`, await held(), { max: 64 });
    for (const exchange of exchanges) exchange.close();
  }
  async function calls(label, count, effects, message) {
    const run = await server.arm({ rules: [always("tools/call", ...effects)] });
    await measure(label, count, () => run.peer().beginCall({ arguments: { message } }));
  }

  await calls("waiting calls of 1 MB", 80, [HANG], "x".repeat(1e6));
  const doubling = [...ids(6).map(() => DOUBLE), { ...HANG, at: "body" }];
  await calls("open calls that double their answer", 30, doubling, "x".repeat(2000));
  await measure("listening runs of large scripts", 200, async () =>
    (await server.arm(LARGE_SCRIPT)).peer().listen(),
  );
  await server.stop();
}
