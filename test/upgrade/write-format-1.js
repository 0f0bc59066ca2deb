// Writes format-1.tar.gz: a data folder, and in told.json what the server that wrote it said of it.
//   node test/upgrade/write-format-1.js CHECKOUT     CHECKOUT is commit 56aeca1, installed and built
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const from = (path) => import(resolve(process.argv[2], path));
const { startLocalServer } = await from("cli/local/server.ts");
const { Api } = await from("cli/api.ts");
const { withProbe, probeOf } = await from("test/support/probe.js");
const { peer, until } = await from("test/support/peer.js");
const { discover } = await from("test/support/oauth.js");

/** So far ahead that nothing in the folder has expired when a test opens it. */
const WRITTEN_AT = Date.parse("2100-01-01");

const data = mkdtempSync(join(tmpdir(), "misfire-"));
const server = await startLocalServer({ data }, withProbe);
const api = new Api(server);
const clock = (clockAheadMs) =>
  fetch(`${server.url}/probe`, { method: "POST", body: JSON.stringify({ clockAheadMs }) });
await clock(WRITTEN_AT - Date.now());
const probe = await probeOf({ ...server, api });

const script = {
  server: { sessions: true },
  rules: [
    {
      when: { method: "tools/call", times: 2 },
      do: [{ effect: "cut", at: "headers", how: "end" }],
    },
    { when: { method: "tools/call", nth: 4 }, do: [{ effect: "reply", status: 503 }] },
    { when: { method: "prompts/list" }, do: [{ effect: "wait", ms: 600_000 }] },
  ],
};
await api.request("PUT", "/api/scripts/mine", script);
const current = await api.use({ scenario: "custom.mine" });
const client = peer(current.url, "legacy");
await client.open();
await client.call({}, { id: "lost" });

const ended = await api.arm({ scenario: "errors.tool_error", label: "ended" });
await peer(ended.url).call();
await api.end(ended.id);
const guarded = await api.arm({ scenario: "oauth.healthy" });
const { access_token } = await (await discover(guarded.url)).signIn();

// These rows reach D1, and the script reaches KV.
const flushed = await api.observations();
await clock(WRITTEN_AT - Date.now() + 10_000);
await probe.storage({ ring: true });
await clock(WRITTEN_AT - Date.now() + 600_000);
await probe.storage({ ring: true });

// These stay in the outbox: two settled calls, a cancellation to match, and an open request.
await probe.set({ d1: "down" });
await client.call({}, { id: "retry" });
await client.call({ arguments: { message: "other" } }, { id: "healthy" });
await client.notify("notifications/cancelled", { requestId: "lost" });
client.begin("prompts/list", {}, { id: "open" });
await until(async () => (await api.run(current.id)).facts.listRequests === 1);

const { runs } = await api.request("GET", "/api/runs");
const told = {
  writtenAt: WRITTEN_AT + 700_000,
  me: await api.me(),
  script,
  runs,
  flushed,
  session: client.session,
  access_token,
};
await probe.storage({ reset: true });
await server.stop();
writeFileSync(join(data, "told.json"), JSON.stringify(told));
execFileSync("tar", [
  "-czf",
  join(import.meta.dirname, "format-1.tar.gz"),
  "--owner=0",
  "--group=0",
  "-C",
  data,
  ".",
]);
rmSync(data, { recursive: true });
