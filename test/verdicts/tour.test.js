// A tour on a real server, with the model's part written out.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { describeNoFinding, findingsOfTour, judgeTour } from "../../findings/tour.ts";
import { sharedAccount } from "../support/account.js";
import { TOOL } from "../support/peer.js";

const server = sharedAccount();

async function tour(options) {
  const run = await server.arm("tour");
  const catalog = await server.api.scenarios();
  const { stops } = catalog.find(({ id }) => id === "tour");
  let client;
  async function connect() {
    client = new Client({ name: "tourist", version: "1" }, options);
    await client.connect(new StreamableHTTPClientTransport(new URL(run.url)));
  }
  await connect();
  const call = (name, args = {}, timeout = 20_000) =>
    client.callTool({ name, arguments: args }, { timeout });
  const toolOf = (id) => stops.find((stop) => stop.case === id).tool;

  /** `attempt` is how the client makes the call. */
  async function visit(id, attempt = call) {
    const tool = toolOf(id);
    const ending = await attempt(tool).catch((error) => ({ isError: true, text: error.message }));
    const text = JSON.stringify(ending);
    const codes = text.match(/\b[A-Za-z\d]{16}\b/g) ?? [];
    await call("report", {
      tool,
      worked: !ending.isError,
      timedOut: /timed out/i.test(text),
      codes,
    });
  }
  const judged = async (rows) =>
    judgeTour(await server.api.run(run.id), rows ?? (await run.rows()), catalog);
  const found = async () =>
    findingsOfTour(await judged()).map(({ cause, cases }) => [cause, ...cases]);
  return { run, stops, call, connect, visit, judged, found, close: () => client.close() };
}

test("a slow call that is sent again has run twice, and has lost nothing", async () => {
  const { call, visit, found } = await tour();
  const slow = "framing.slow_drip";
  await visit("baseline");
  await visit(slow, (tool) => call(tool, {}, 150).catch(() => call(tool)));
  await expect.poll(found).toEqual([["resends_call", slow]]);
});

test("so has a call that is sent twice though it succeeded", async () => {
  const { call, visit, found } = await tour();
  await visit("baseline", (tool) => call(tool).then(() => call(tool)));
  expect(await found()).toEqual([["resends_call", "baseline"]]);
});

test("a client that stays dead has not recovered when the person reconnects it", async () => {
  const { run, call, connect, visit, judged, stops } = await tour();
  const expired = stops.find((stop) => stop.case.startsWith("session.expired"));
  await visit("baseline");
  await expect(visit(expired.case)).rejects.toThrow(/Session not found/);
  await connect();
  await call("report", { tool: expired.tool, worked: false });
  // A person takes longer over it than a test.
  const rows = (await run.rows()).map((row) => ({ ...row, retryGapMs: row.retryGapMs && 20_000 }));
  expect(findingsOfTour(await judged(rows))).toMatchObject([
    { code: "no_recovery", severity: "high" },
  ]);
});

test("a client that waits out its timeout on 2026-07-28 is not clean", async () => {
  const { call, visit, found, close } = await tour({ versionNegotiation: { mode: "auto" } });
  const stops = ["http.accepted_no_answer", "stream.ends_unanswered:clean"];
  await visit("baseline");
  for (const id of stops) await visit(id, (tool) => call(tool, {}, 3000));
  await close();
  expect(await found()).toEqual([["waits_after_failure", ...stops]]);
});

test("no finding is no pass while no stop is judged, or once the record is cleared", async () => {
  const { visit, judged } = await tour();
  expect(describeNoFinding(await judged())).toMatchObject({ isPass: false });
  await visit("baseline");
  expect(describeNoFinding(await judged())).toMatchObject({
    isPass: false,
    text: expect.stringMatching(/^Only 1 of/),
  });
  expect(describeNoFinding(await judged([])).text).toMatch(/^No stop could be judged/);
});

test("the DELETE of another session is no retry", async () => {
  const run = await server.arm("session.expired:not_found");
  for (const _ of ["first", "second"]) {
    const transport = new StreamableHTTPClientTransport(new URL(run.url));
    const client = new Client({ name: "tourist", version: "1" });
    await client.connect(transport);
    await client.callTool({ name: TOOL }).catch(() => {});
    await transport.terminateSession().catch(() => {});
    await client.close();
  }
  const ends = (await run.rows()).filter(({ httpMethod }) => httpMethod === "DELETE");
  expect(ends.map(({ status, retryOf }) => [status < 300, retryOf])).toEqual([
    [false, null],
    [true, null],
  ]);
});
