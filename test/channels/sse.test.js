import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { reportOf, ssePeer } from "../support/channel-peer.js";
import { discover } from "../support/oauth.js";
import { ids, until } from "../support/peer.js";
import { always, onCall } from "../support/server.js";
import { exchange } from "../support/wire.js";

const server = sharedAccount();
const onSse = (script = {}) => server.arm({ ...script, server: { sse: {}, ...script.server } });
const PING = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });

async function opened(run, options) {
  const peer = await ssePeer(run.url, options);
  await peer.open();
  return peer;
}

test("two clients of a run each get their own answers, and events never mix", async () => {
  const run = await onSse({ rules: [always("tools/call", { effect: "frame", chunkBytes: 40 })] });
  const peers = [await opened(run), await opened(run)];
  const answers = await Promise.all(
    peers.flatMap((peer, place) =>
      ids(10).map(
        async () => reportOf(await peer.call({ arguments: { message: `${place}` } })).message,
      ),
    ),
  );
  expect(answers.join("")).toBe("0".repeat(10) + "1".repeat(10));
  expect(peers.map(({ messages }) => messages.length)).toEqual([11, 11]);
  await run.end();
  expect((await peers[0].stream.done).ending).toBe("clean");
});

test("effects and questions work on the stream", async () => {
  const ask = { effect: "ask", question: { kind: "roots" } };
  const run = await onSse(onCall(ask, { effect: "edit", set: { "/result/isError": true } }));
  const peer = await opened(run, { capabilities: { roots: {} } });
  const call = peer.beginCall();
  const { id } = await peer.next(({ method }) => method === "roots/list");
  await peer.post({ id, result: { roots: [] } });
  expect((await peer.responseTo(call)).result.isError).toBe(true);
  expect(await run.calls()).toMatchObject([
    { status: 202, outcome: "tool_error", faults: ["ask", "edit"] },
  ]);
  expect(run.warnings).toEqual([]);
});

test("a client that closes its stream has hung up on its call", async () => {
  const run = await onSse(onCall({ effect: "wait", ms: 60_000 }));
  const peer = await opened(run);
  peer.beginCall();
  await peer.lastSent;
  peer.stream.close();
  await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer", cancelled: true }]);
});

test("a rule can refuse the stream itself", async () => {
  const run = await onSse({
    rules: [{ when: { method: "listen" }, do: [{ effect: "reply", status: 503 }] }],
  });
  expect((await exchange(run.url, { method: "GET" })).status).toBe(503);
  expect(reportOf(await (await opened(run)).call()).invocation).toBe(1);
});

test("a status for an answer gets a warning, since it would go nowhere", async () => {
  const { warnings } = await onSse(onCall({ effect: "reply", status: 503 }));
  expect(warnings).toMatchObject([{ path: "script.rules.0.do.0.status" }]);
});

test("a stream's id is worth nothing without the credential of its own run", async () => {
  const [run, other] = [await onSse(), await onSse()];
  const peer = await ssePeer(run.url);
  const { search } = new URL(peer.endpoint.data, run.url);
  const post = async (base, headers) =>
    (await exchange(`${base}/messages${search}`, { body: PING, headers })).status;
  expect([
    await post(`${server.url}/mcp`),
    await post(`${server.url}/mcp`, { authorization: `Bearer ${server.token}` }),
    await post(other.url),
    await post(run.url, { origin: "https://elsewhere.example" }),
    await post(run.url),
  ]).toEqual([401, 404, 404, 403, 202]);
  await until(() => peer.messages.length > 0);
  expect(peer.messages).toEqual([{ jsonrpc: "2.0", id: 1, result: {} }]);
  expect(peer.stream.headers["content-security-policy"]).toContain("sandbox");
  expect(JSON.stringify(await run.rows())).not.toContain(search.split("=")[1]);
});

test("on the account's URL, the stream and each POST need the token", async () => {
  await server.api.use({ scenario: "sse.endpoint:relative" });
  const headers = { authorization: `Bearer ${server.token}` };
  const peer = await opened({ url: `${server.url}/mcp` }, { headers });
  expect(reportOf(await peer.call()).invocation).toBe(1);
  peer.stream.close();
});

test("OAuth guards the stream and each POST", async () => {
  const run = await onSse({ server: { oauth: {} } });
  expect((await exchange(run.url, { method: "GET" })).status).toBe(401);
  const { access_token } = await (await discover(run.url)).signIn();
  const peer = await opened(run, { headers: { authorization: `Bearer ${access_token}` } });
  expect(reportOf(await peer.call()).invocation).toBe(1);
  expect((await exchange(new URL(peer.endpoint.data, run.url), { body: PING })).status).toBe(401);
});
