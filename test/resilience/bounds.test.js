import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { ERAS, ids, until } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { always, onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
const HANG = { effect: "wait", ms: 600_000 };
const everyCall = (...effects) => ({ rules: [always("tools/call", ...effects)] });
const refusalOf = ({ status, headers }) => `${status} ${headers["misfire-refused"]}`;
const DOUBLE = { effect: "edit", set: { "/result/twice": ["{{response}}", "{{response}}"] } };

async function armed(script) {
  const run = await server.arm(script);
  onTestFinished(run.end);
  return run;
}

describe("memory", () => {
  /** Begins calls until one is refused. Gives that, and how many are open. */
  async function fill(run, params) {
    for (const count of ids(80)) {
      const call = run.peer().beginCall(params);
      await until(async () => call.ending !== null || (await run.facts()).calls === count);
      if ((await run.rows({ outcome: "refused" })).length > 0) return [await call.done, count - 1];
    }
    throw new Error("None was refused");
  }

  test.each([
    ["a megabyte of text", everyCall(HANG), { message: "x".repeat(1_000_000) }, 11],
    ["many small values", everyCall(HANG), { lists: ids(300_000).map(() => []) }, 2],
    [
      "an answer that edits have made large",
      everyCall(DOUBLE, DOUBLE, { ...HANG, at: "response" }),
      { message: "x".repeat(150_000) },
      11,
    ],
  ])("waiting calls with %s fill it, and light ones still pass", async (_, script, args, most) => {
    const run = await armed(script);
    const [refused, open] = await fill(run, { arguments: args });
    expect(refusalOf(refused)).toBe("429 memory_limit");
    expect(refused.text).toContain("32 MiB");
    expect(open).toSatisfy((count) => count >= 1 && count <= most + 1);

    const other = await armed("baseline");
    expect((await other.peer().call()).status).toBe(200);
    await run.end();
    const large = { arguments: { message: "x".repeat(1_000_000) } };
    expect((await other.peer().call(large)).status).toBe(200);
  });

  test("runs with large scripts count while they have a request open", async () => {
    const description = "x".repeat(900_000);
    const tools = [{ name: "large", description, inputSchema: { type: "object" } }];
    const statuses = [];
    while (statuses.length < 20 && !statuses.includes(429)) {
      const stream = (await armed({ server: { tools } })).peer().listen();
      await until(() => stream.status !== null);
      statuses.push(stream.status);
    }
    expect(statuses).toEqual([...ids(13).map(() => 200), 429]);
  });
});

describe("the work for one request", () => {
  const manyRules = (effect) => ({
    rules: ids(5).map(() => always("tools/call", ...ids(20).map(() => effect))),
  });

  test("edits cannot nest a message without end", async () => {
    const run = await armed(
      manyRules({ effect: "edit", set: { ["/a".repeat(100)]: "{{response}}" } }),
    );
    const refused = await run.peer().call();
    expect([refusalOf(refused), refused.text]).toEqual([
      "413 too_deep",
      expect.stringContaining("1,000 deep"),
    ]);
  });

  test("edits cannot go over a large message without end", async () => {
    const run = await armed(manyRules({ effect: "edit", set: { "/result/n": "{{index}}" } }));
    const refused = await run.peer().call({ arguments: { message: "x".repeat(1_000_000) } });
    expect([refusalOf(refused), refused.text]).toEqual([
      "413 too_large",
      expect.stringContaining("64 MiB"),
    ]);
    expect((await run.peer().call()).status).toBe(200);
  });

  test("progress for a call with no token is not made 10,000 times over", async () => {
    const params = { progressToken: "{{progressToken}}", progress: 1, message: "x".repeat(5000) };
    const message = { method: "notifications/progress", params };
    const run = await armed(onCall({ effect: "inject", count: "always", message }));
    expect((await run.peer().call()).report.invocation).toBe(1);
    expect(await run.facts()).toMatchObject({ injected: 0, faults: 0 });
  });
});

test("calls whose clients have left give way to another run, and not to their own", async () => {
  const run = await armed({ rules: [always("tools/call", { ...HANG, ignoreCancel: true })] });
  const calls = ids(256).map(() => run.peer().beginCall());
  await until(async () => (await run.facts()).calls === 256);
  for (const call of calls) call.close();
  await until(async () => (await run.facts()).hangUps === 256);

  expect(refusalOf(await run.peer().call())).toBe("429 open_requests");
  expect((await (await armed("baseline")).peer().call()).status).toBe(200);
  await expect.poll(async () => (await run.facts()).dueExecutions).toBe(255);
});

test("a live feed that is not read is closed, and one that is read gets every row", async () => {
  const { port } = new URL(server.url);
  const headers = { authorization: `Bearer ${server.token}` };
  const url = `ws://127.0.0.1:${port}/api/observations/live`;
  const reader = new WebSocket(url, { headers });
  const settled = new Set();
  reader.onmessage = ({ data }) => JSON.parse(data).status && settled.add(JSON.parse(data).seq);
  await once(reader, "open");
  const deaf = ids(20).map(() => connect(port, "127.0.0.1"));
  onTestFinished(() => [reader.close(), ...deaf.map((socket) => socket.destroy())]);
  for (const socket of deaf) {
    const key = "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\nsec-websocket-version: 13";
    socket.write(
      `GET /api/observations/live HTTP/1.1\r\nhost: 127.0.0.1\r\nconnection: upgrade\r\nupgrade: websocket\r\n${key}\r\nauthorization: ${headers.authorization}\r\n\r\n`,
    );
    await once(socket, "readable");
  }

  const probe = await probeOf(server);
  const long = "\u0001".repeat(256);
  const params = {
    protocolVersion: long,
    capabilities: {},
    clientInfo: { name: long, version: long },
  };
  const run = await armed("baseline");
  let sent = 0;
  // The system's own buffers take some megabytes first.
  for (; sent < 5000 && (await probe.storage()).openSockets > 1; sent += 20)
    await Promise.all(
      ids(20).map((id) => run.peer("legacy").request("initialize", params, { id: id + long })),
    );
  expect((await probe.storage()).openSockets).toBe(1);
  await expect.poll(() => settled.size).toBe(sent);
});

describe("an idle listening stream", () => {
  const comments = ({ text }) => text.match(/^: keep-alive$/gm)?.length ?? 0;
  async function hurried() {
    const probe = await probeOf(server);
    await probe.set({ idleTimersMs: 20 });
    onTestFinished(() => probe.set({ idleTimersMs: null }));
  }

  test.each(ERAS)(
    "gets a comment at once, and then after each silence, on the %s wire",
    async (era) => {
      const run = await armed({ server: { sessions: true } });
      const listen = async (client = run.peer(era)) =>
        (await client.open()) && { stream: client.listen() };
      const { stream: first } = await listen();
      await expect.poll(() => comments(first)).toBe(1);
      await hurried();
      const { stream: second } = await listen();
      await until(() => comments(second) >= 4);
      expect((await run.facts()).faults).toBe(0);
    },
  );

  test("of HTTP+SSE gets them too", async () => {
    await hurried();
    const stream = (await armed("sse.healthy")).peer("legacy").http("GET");
    await until(() => comments(stream) >= 3);
    expect(stream.text).toMatch(/^event: endpoint\n/);
  });

  test("stays silent where a script says so", async () => {
    await hurried();
    const run = await armed({
      rules: [
        always(
          "subscriptions/listen",
          { effect: "wait", at: "headers", ms: 300 },
          { effect: "cut", at: "headers", how: "end" },
        ),
      ],
    });
    expect((await run.peer().listen().done).text).toBe("");
  });
});

test("the headers that an edge adds are not recorded as the client's", async () => {
  const run = await armed("baseline");
  const headers = { "cf-ray": "1", "x-forwarded-for": "192.0.2.1", "x-own": "1" };
  await run.peer("modern", { headers }).call();
  const [row] = await run.calls();
  expect(Object.keys(row.headers).filter((name) => /^(cf|x)-/.test(name))).toEqual(["x-own"]);
});
