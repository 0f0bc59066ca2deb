// Scripts as users write them, for what the language has beyond the catalog's own use of it.
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { ERAS, ids, peer as peerAt, until } from "../support/peer.js";
import { always, onCall } from "../support/server.js";

const server = sharedAccount();

test("a rule with auth sees only the requests that it names, and no other rule sees those", async () => {
  const saying = (text) => [{ effect: "edit", headers: { "www-authenticate": text } }];
  const run = await server.arm({
    server: { oauth: {} },
    rules: [
      { when: { auth: "missing", times: "always" }, do: saying("Bearer") },
      { when: { auth: "expired", nth: 2 }, do: saying("Bearer realm=x") },
      { when: { method: "tools/call" }, do: [{ effect: "reply", status: 503 }] },
    ],
  });
  const oauth = await discover(run.url);
  const dead = { access_token: "dead" };
  const answers = [await run.peer().call(), await oauth.call(dead), await oauth.call(dead)];
  expect(answers.map(({ status, headers }) => [status, headers["www-authenticate"]])).toEqual([
    [401, "Bearer"],
    [401, expect.stringContaining("invalid_token")],
    [401, "Bearer realm=x"],
  ]);
  expect([(await oauth.call(await oauth.signIn())).status, run.warnings]).toEqual([503, []]);
});

test.each(ERAS)("a form of one multiple choice is put as written to a %s client", async (era) => {
  const colours = { type: "array", items: { type: "string", enum: ["red", "green"] } };
  const schema = { type: "object", properties: { colours } };
  const run = await server.arm({
    server: { sessions: true, ask: { kind: "form", message: "Which colours?", schema } },
  });
  const peer = run.peer(era, { capabilities: { elicitation: {} } });
  await peer.open();
  const content = { colours: ["green"] };
  const { question, final } = await peer.callAndAnswer(() => ({ action: "accept", content }));
  expect([question.params.requestedSchema, final.report.answers]).toEqual([schema, content]);
});

test("a question with no state is answered, though its rule has been spent", async () => {
  const question = { kind: "form", message: "Why?", stateless: true };
  const run = await server.arm(onCall({ effect: "ask", question }));
  const peer = run.peer("modern", { capabilities: { elicitation: {} } });
  const { final } = await peer.callAndAnswer(() => ({ action: "decline" }));
  expect(final.report.elicitationOutcome).toBe("decline");
});

test("a keep-alive never falls inside an event, however that is dripped or held", async () => {
  const run = await server.arm(
    onCall(
      { effect: "frame", keepAliveMs: 10, chunkBytes: 1, chunkDelayMs: 1, lineEnding: "crlf" },
      { effect: "wait", at: "body", ms: 60 },
      { effect: "wait", at: "tail", ms: 60 },
      { effect: "wait", at: "end", ms: 300 },
    ),
  );
  const { text, report } = await run.peer().call();
  expect(text).toMatch(/^event: message\r\ndata: [^\r]+\r\n\r\n(: keep-alive\r\n\r\n)+$/m);
  expect(report.invocation).toBe(1);
});

test("fields that are added to a result's text are added to its structured copy too", async () => {
  const edit = { effect: "edit", fields: { text: "é" } };
  const run = await server.arm({ ...onCall(edit), server: { structured: true } });
  const { json, report } = await run.peer().call();
  expect(json.result.structuredContent).toEqual({ ...report, text: "é" });
  expect(report.text).toBe("é");
});

test("zstd holds a stream of many chunks", async () => {
  const padding = { effect: "edit", fields: { padding: "{{fill:300000}}" } };
  const run = await server.arm(onCall(padding, { effect: "frame", as: "sse", encoding: "zstd" }));
  expect((await run.peer().call()).decoded).toMatch(/^event: message\ndata: .{300000,}\n\n$/);
});

test("streams that are held after their responses count against the open requests", async () => {
  const held = [
    { effect: "frame", as: "sse" },
    { effect: "wait", at: "end", ms: 60_000 },
  ];
  const run = await server.arm({ rules: [always("tools/call", ...held)] });
  const calls = ids(256).map(() => run.peer().beginCall());
  await until(async () => (await run.facts()).openStreams === 256);
  await until(() => calls.every(({ messages }) => messages.length > 0));
  expect((await run.peer().call()).headers["misfire-refused"]).toBeDefined();
  for (const call of calls) call.close();
  await expect.poll(run.facts).toMatchObject({ openStreams: 0 });
});

test("an image that is generated has a marker at its end, and is a sound result", async () => {
  const run = await server.api.arm({
    scenario: "result.binary",
    params: { bytes: 30 },
    markers: true,
  });
  const { json } = await peerAt(run.url).call();
  const [{ outcome, markers }] = await server.api.observations({ run: run.id });
  const words = markers.filter(({ part }) => part === "image").map(({ word }) => word);
  expect([outcome, json.result.content.slice(1).map(({ data }) => data.slice(-16))]).toEqual([
    "result",
    words,
  ]);
});
