import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { peer } from "../support/peer.js";
import { withProbe } from "../support/probe.js";
import { start } from "../support/server.js";

test("a data folder of format 1 opens whole, and its runs go on", async () => {
  const data = tempFolder();
  execFileSync("tar", ["-xzf", join(import.meta.dirname, "format-1.tar.gz"), "-C", data]);
  const told = JSON.parse(readFileSync(join(data, "told.json"), "utf8"));
  const { api, url, stop } = await start({ data }, withProbe);
  onTestFinished(stop);
  const clock = JSON.stringify({ clockAheadMs: told.writtenAt - Date.now() });
  await fetch(`${url}/probe`, { method: "POST", body: clock });
  const here = (oldUrl) => url + new URL(oldUrl).pathname;

  expect(await api.me()).toMatchObject({ token: told.me.token, link: here(told.me.link) });
  expect((await api.request("GET", "/api/scripts/mine")).script).toEqual(told.script);
  const { runs } = await api.request("GET", "/api/runs");
  expect(runs).toMatchObject(
    told.runs.map(({ story, ...run }) => ({ ...run, url: here(run.url) })),
  );

  const rows = await api.observations();
  const unknown = { executed: null, retryOf: null, retryGapMs: null, mistakes: [], markers: [] };
  expect(rows.slice(4)).toEqual(
    told.flushed.map((row) => ({ ...row, ...unknown, cancelled: row.rpcId === "lost" })),
  );
  expect(rows.slice(0, 4).toReversed()).toMatchObject([
    { rpcId: "retry", outcome: "no_answer", faults: ["cut"], ...unknown },
    { rpcId: "healthy", outcome: "result", ...unknown },
    { method: "notifications/cancelled", outcome: "accepted" },
    { rpcId: "open", outcome: "no_answer", ...unknown },
  ]);

  // A cursor that was given out then is the `seq` of its page's last row.
  const cursor = String(told.flushed[0].seq);
  expect(await api.observations({ cursor })).toEqual(rows.slice(5));

  const current = await api.run("current");
  expect(current.rules).toEqual([
    { matched: 3, fired: 2 },
    { matched: 3, fired: 0 },
    { matched: 1, fired: 1 },
  ]);
  expect(current.facts).toMatchObject({
    cancelled: true,
    retries: 1,
    inexact: expect.arrayContaining(["tools"]),
  });

  const client = Object.assign(peer(current.url, "legacy"), { session: told.session });
  expect((await client.call()).status).toBe(503);
  expect((await client.call()).report.invocation).toBe(5);
  expect((await api.observations())[0]).toMatchObject({
    seq: rows[0].seq + 2,
    retryOf: rows[0].seq + 1,
  });
  const guarded = runs.find(({ scenario }) => scenario === "oauth.healthy");
  const headers = { authorization: `Bearer ${told.access_token}` };
  expect((await peer(guarded.url, "modern", { headers }).call()).status).toBe(200);
});
