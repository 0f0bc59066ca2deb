// The catalog on stdio and HTTP+SSE. catalog.test.js holds the tables to the catalog's list.
import { describe, expect, test } from "vitest";
import { describeScenarios } from "../../catalog/index.ts";
import { sharedAccount } from "../support/account.js";
import { stdioPeer } from "../support/channel-peer.js";
import { ERAS, until } from "../support/peer.js";
import { sseCases } from "./cases/sse.js";
import { stdioCases } from "./cases/stdio.js";

const server = sharedAccount();
const REVISIONS = { modern: "2026-07-28", legacy: "2025-11-25" };

describe.concurrent.each(Object.entries({ ...stdioCases, ...sseCases }))("%s", (id, table) => {
  const eras = id in sseCases ? ["legacy"] : table.era ? [table.era] : ERAS;
  test.each(eras)("on the %s wire", async (era) => {
    const run = await server.arm(id, table.params);
    try {
      await table.check({ run, start: (options) => stdioPeer(run, era, options) });
      expect(await run.reached()).toBe(true);
    } finally {
      await run.end();
    }
  });
});

/** Shorter waits and streams than a sweep has, since these cases share one busy server. */
const PARAMS = {
  "timeout.uncooperative_hang": { hangDurationMs: 100 },
  "stream.stalls": { stallMs: 100 },
  "framing.slow_drip": {},
  "stream.notification_storm": { count: 200 },
};
/** These have tests of their own below. */
const APART = [
  "stream.progress:endless",
  "stream.truncated:json",
  "ask.ping",
  "ask.unknown_method",
  "concurrency.calls:id_collision",
  "catalog.change_storm",
];
/** These have no bytes to compare: nothing is answered, or the process exits. */
const SILENT = /^isolation\.(start:(down|slow)|list:hangs|later)/;

const shared = describeScenarios().flatMap(({ id, quickParams, cases }) =>
  cases
    .filter(
      (each) => each.transports.length === 2 && !APART.includes(each.id) && !SILENT.test(each.id),
    )
    .flatMap((each) =>
      ERAS.filter((era) => REVISIONS[era] in each.stdio.legality).map((era) => [
        each.id,
        era,
        PARAMS[id] ?? quickParams,
      ]),
    ),
);

/** The bytes of each message of an HTTP response, one for each line. */
const payloadsOf = ({ headers, bytes }) => {
  const text = bytes.toString("latin1");
  if (!headers["content-type"]?.includes("event-stream")) return text ? [text] : [];
  return Array.from(text.matchAll(/^data: ([^\n]*)/gm), ([, data]) => data);
};

/** What differs from one run to the next. */
const steady = (text) => text.replace(/state_\w+|mfi_\w+|\d+(?=,\\"elapsed)|elapsedMs\\":\d+/g, "");

const STEPS = [
  ["tools/list", {}],
  [
    "tools/call",
    { name: "run_configured_test_scenario", arguments: {}, _meta: { progressToken: 7 } },
  ],
];

// The tables of catalog.test.js say what is right over HTTP.
test.concurrent.each(shared)(
  "%s gives on %s stdio the bytes that it gives over HTTP",
  async (id, era, params) => {
    const [overHttp, onStdio] = [await server.arm(id, params), await server.arm(id, params)];
    const [http, stdio] = [overHttp.peer(era), stdioPeer(onStdio, era)];
    const opening = await http.open();
    if (id === "version.renegotiate:older") http.revision = opening.json.result.protocolVersion;
    const { id: _, method, params: sent } = JSON.parse(opening.sent.body);
    const steps = opening.json?.result ? STEPS : [];
    const expected = [payloadsOf(opening)];
    if (era === "legacy" && steps.length > 0) await http.notify("notifications/initialized");
    for (const step of steps) expected.push(payloadsOf(await http.request(...step)));

    const settled = async (run) =>
      (await run.rows()).filter((row) => row.rpcId !== null && row.durationMs !== null);
    // A legacy client of HTTP would get these on its GET stream.
    const answers = () =>
      stdio.bytes
        .toString("latin1")
        .split("\n")
        .slice(0, -1)
        .filter((line) => !/list_changed|resources\/updated/.test(line));
    for (const [index, step] of [[method, sent], ...steps].entries()) {
      stdio.begin(...step);
      await until(() => answers().length >= expected.slice(0, index + 1).flat().length);
      await until(async () => (await settled(onStdio)).length > index);
      if (index === 0 && era === "legacy" && steps.length > 0)
        stdio.notify("notifications/initialized");
    }
    expect(answers().map(steady)).toEqual(expected.flat().map(steady));

    // HTTP gives some errors a status, and has more ways to frame an answer.
    const summary = async (run) =>
      (await settled(run)).map(({ outcome, executed, faults }) => ({
        outcome: outcome === "http_error" ? "error" : outcome.replace("rpc_", ""),
        executed,
        faults: faults.filter((name) => name !== "frame"),
      }));
    // Over HTTP, a legacy client with no listening stream is sent no news of a resource.
    const differs =
      id.endsWith("foreign_id") || `${id} ${era}` === "resources.changed:announced legacy";
    if (!differs) expect(await summary(onStdio)).toEqual(await summary(overHttp));
    expect(await onStdio.reached()).toBe(await overHttp.reached());
    expect([await stdio.close(), stdio.stderr]).toEqual([0, ""]);
  },
);

test("progress with no end goes on until the call is cancelled", async () => {
  const run = await server.arm("stream.progress:endless", { intervalMs: 10 });
  const peer = stdioPeer(run);
  const requestId = peer.beginCall({ _meta: { progressToken: 7 } });
  await peer.next(({ params }) => params?.progress === 20);
  peer.notify("notifications/cancelled", { requestId });
  await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer", cancelled: true }]);
  await peer.close();
  expect(peer.messages.filter(({ id }) => id === requestId)).toEqual([]);
});

test.each(ERAS)("half a response spoils no other line, on %s stdio", async (era) => {
  const run = await server.arm("stream.truncated:json");
  const peer = stdioPeer(run, era);
  await peer.open();
  peer.beginCall();
  await peer.call();
  expect(peer.lines[1]).toMatch(/^\{"result".{40,}…$/);
  expect((await run.calls()).map(({ outcome }) => outcome)).toEqual(["no_answer", "result"]);
  await peer.close();
});

test("each listing is followed by list_changed, which a legacy client is sent unasked", async () => {
  const peer = stdioPeer(await server.arm("catalog.change_storm"), "legacy");
  await peer.open();
  for (let i = 0; i < 3; i++) await peer.request("tools/list");
  const changes = () => peer.messages.filter(({ method }) => method?.endsWith("list_changed"));
  await expect.poll(changes).toHaveLength(3);
  await peer.close();
});

test.each(["ask.ping", "concurrency.calls:id_collision"])(
  "in %s a ping holds the response until its reply",
  async (scenario) => {
    const peer = stdioPeer(await server.arm(scenario), "legacy");
    await peer.open();
    const call = peer.beginCall();
    const { id } = await peer.next(({ method }) => method === "ping");
    await peer.request("tools/list");
    const responses = () => peer.messages.filter((it) => it.id === call && !it.method);
    expect(responses()).toEqual([]);
    peer.post({ id, result: {} });
    await expect.poll(responses).toMatchObject([{ result: { content: [{}] } }]);
    await peer.close();
  },
);

test("a case with no meaning on stdio says why, and any other has a label", () => {
  for (const { id, transports, stdio, legality } of describeScenarios().flatMap(
    ({ cases }) => cases,
  )) {
    const revisions = transports.includes("stdio") ? Object.keys(legality) : [];
    expect(Object.keys(stdio.legality), id).toEqual(revisions);
    expect(stdio.summary, id).toMatch(
      revisions.length > 0 ? /^(?!.*(HTTP|SSE))/ : /stdio|HTTP\+SSE/,
    );
    expect(stdio.spec, id).not.toMatch(/streamable-http|#sending/);
  }
});
