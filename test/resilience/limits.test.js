import { describe, expect, test } from "vitest";
import { pause, until } from "../support/peer.js";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";

const server = sharedServer({}, withProbe);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const HANG = {
  rules: [
    { when: { method: "tools/call", times: "always" }, do: [{ effect: "wait", ms: 600_000 }] },
  ],
};
const NOTE = { method: "notifications/note" };

async function refusal(method, path, body) {
  const response = await server.fetch(path, { method, body });
  return [response.status, (await response.json()).error?.message];
}

test.each([
  ["a body over 2 MiB", { label: "x".repeat(2 * 1024 * 1024) }, 413, /2 MiB/],
  ["a body 65 deep", `${"[".repeat(65)}${"]".repeat(65)}`, 413, /64 deep/],
  [
    "a script over 64 KiB",
    { script: onCall({ effect: "reply", body: "é".repeat(33_000) }) },
    400,
    /64 KiB/,
  ],
  ["51 rules", { script: { rules: times(51, () => HANG.rules[0]) } }, 400, /at most 50 items/],
  [
    "a wait over ten minutes",
    { script: onCall({ effect: "wait", ms: 600_001 }) },
    400,
    /at most 600000/,
  ],
  [
    "10,001 messages",
    { script: onCall({ effect: "inject", message: NOTE, count: 10_001 }) },
    400,
    /10,?000/,
  ],
  [
    "a result over 32 MiB",
    { scenario: "result.large", params: { bytes: 2 ** 25 + 1 } },
    400,
    /at most 33\d{6}/,
  ],
])("the API refuses %s", async (_, body, status, message) => {
  expect(await refusal("POST", "/api/runs", body)).toEqual([
    status,
    expect.stringMatching(message),
  ]);
});

test("an account keeps 50 scripts", async () => {
  for (const name of times(50, String)) await server.api.request("PUT", `/api/scripts/${name}`, {});
  expect(await refusal("PUT", "/api/scripts/more", {})).toEqual([
    409,
    expect.stringContaining("50 scripts"),
  ]);
  expect((await refusal("PUT", "/api/scripts/7", { rules: [] }))[0]).toBe(200);
});

describe("one exchange", () => {
  test("has 10,000 injected messages, and then its response", async () => {
    const inject = { effect: "inject", message: NOTE, count: 6000 };
    const { messages } = await (await server.arm(onCall(inject, inject))).peer().call();
    expect([messages.length, messages.at(-1).id]).toEqual([10_001, 1]);
  });

  test("is cut at 32 MiB", async () => {
    const run = await server.arm(
      onCall({ effect: "edit", fields: { padding: "{{fill:99999999}}" } }),
    );
    const call = await run.peer().call();
    expect([call.ending, Math.round(call.bytes.length / 2 ** 20)]).toEqual(["aborted", 32]);
    expect(await run.calls()).toMatchObject([{ outcome: "no_answer" }]);
  });

  test("is made only as fast as the client reads, and stops when the client leaves", async () => {
    const run = await server.arm(
      onCall({
        effect: "inject",
        message: { ...NOTE, params: { text: "{{fill:100000}}" } },
        count: 330,
        // After a burst, Linux may grow the relay's receive buffer until it holds nearly all of them.
        intervalMs: 2,
      }),
    );
    const call = run.peer().beginCall();
    call.onResponse = (response) => response.pause();
    let injected = 0;
    await until(async () => {
      const before = injected;
      await pause(300);
      ({ injected } = await run.facts());
      return injected > 0 && injected === before;
    });
    expect(injected).toBeLessThan(250);
    call.close();
    await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer", cancelled: true }]);
    expect((await run.facts()).injected).toBeLessThan(330);
  });

  test("cannot multiply a client's large id", async () => {
    const run = await server.arm(
      onCall({ effect: "edit", set: { "/result/ids": times(100, () => "{{id}}") } }),
    );
    const call = await run.peer().call({}, { id: "i".repeat(500_000) });
    expect(call).toMatchObject({
      status: 413,
      json: { error: { message: expect.stringContaining("4 MiB") } },
    });
  });

  test("ends after ten minutes: a call with a refusal, a listening stream cleanly", async () => {
    const probe = await probeOf(server);
    await probe.set({ longTimersMs: 200 });
    const run = await server.arm(HANG);
    const [call, stream] = await Promise.all([run.peer().call(), run.peer().listen().done]);
    await probe.set({ longTimersMs: null });
    expect(call).toMatchObject({
      status: 504,
      headers: { "misfire-refused": "time_limit" },
      text: expect.stringContaining("10 minutes"),
    });
    expect(stream).toMatchObject({ status: 200, ending: "clean" });
  });
});

test("200 hanging calls and a reconnect storm leave another run its answers", async () => {
  const [hung, storm, other] = [
    await server.arm(HANG),
    await server.arm("listen.closes"),
    await server.arm("baseline"),
  ];
  const hanging = times(200, () => hung.peer().beginCall());
  await until(async () => (await hung.facts()).calls === 200);

  let storming = true;
  const reconnect = async () => {
    for (let count = 0; storming && count < 2000; count++) await storm.peer().listen().done;
  };
  const storms = Promise.all(times(8, reconnect));
  const invocations = [];
  while (invocations.length < 50) invocations.push((await other.peer().call()).report.invocation);
  storming = false;
  await storms;

  expect(invocations).toEqual(times(50, (index) => index + 1));
  expect(hanging.filter(({ ending }) => ending !== null)).toEqual([]);
  expect(await storm.story()).toMatch(/reconnected \d+ times within one second/);
  await hung.end();
});

test("an account has 256 requests open, and a cancellation still gets through", async () => {
  const run = await server.arm(HANG);
  const client = run.peer("legacy");
  const open = times(256, () => client.beginCall());
  await until(async () => (await run.facts()).calls === 256);
  for (let i = 0; i < 3; i++) {
    expect(await client.request("ping")).toMatchObject({
      status: 429,
      headers: { "misfire-refused": "open_requests" },
      text: expect.stringContaining("256"),
    });
  }
  expect(await run.rows({ outcome: "refused" })).toHaveLength(1);
  await client.notify("notifications/cancelled", { requestId: open[0].id });
  expect((await client.request("ping")).status).toBe(200);
  await run.end();
});

test("run 1,001 ends the run that has been idle for longest, and no other", async () => {
  const live = async () =>
    (await server.api.request("GET", "/api/runs")).runs.filter(({ endedAt }) => !endedAt);
  for (const { id } of await live()) await server.api.end(id);
  const [used, idle] = [await server.arm({}), await server.arm({})];
  for (let count = 2; count < 1000; count++) await server.api.arm({ script: {} });
  await used.peer().call();

  await server.api.arm({ script: {} });
  const left = (await live()).map(({ id }) => id);
  expect([left.length, left.includes(used.id), left.includes(idle.id)]).toEqual([
    1000,
    true,
    false,
  ]);
});
