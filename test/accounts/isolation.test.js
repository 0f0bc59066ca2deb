import { beforeEach, expect, onTestFinished, test } from "vitest";
import { peer, until } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { bearer, liveFeed, member } from "./visitor.js";

const standIns = new StandIns();
const server = sharedServer({ settings: SETTINGS }, standIns.adjust);
const failWith = (status) => onCall({ effect: "reply", status });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

let one;
let other;
beforeEach(async () => {
  [one, other] = await Promise.all(times(2, () => member(server, standIns)));
});

test("an account cannot see or end another's run", async () => {
  const run = await one.arm("baseline");
  for (const method of ["GET", "DELETE"])
    expect((await other.fetch(`/api/runs/${run.id}`, { method })).status).toBe(404);
  expect(await other.api.request("GET", "/api/runs")).toEqual({ runs: [] });
  expect((await run.peer().call()).status).toBe(200);
});

test("each has its own current run, with its own counters", async () => {
  await one.api.use({ script: failWith(503) });
  expect((await peer(other.me.link).call()).report.invocation).toBe(1);
  expect((await peer(one.me.link).call()).status).toBe(503);
});

test("an account cannot read, export or clear another's rows", async () => {
  const run = await one.arm("baseline");
  await run.peer().call();
  expect(await run.rows()).toMatchObject([{ email: one.me.email }]);
  expect(await other.api.observations({ run: run.id })).toEqual([]);
  expect(await (await other.fetch("/api/observations/export")).text()).toBe("");
  await peer(other.me.link).call();
  await other.api.request("DELETE", "/api/observations");
  expect(await run.rows()).toHaveLength(1);
});

test("an account cannot read, arm, delete or overwrite another's script", async () => {
  await one.api.request("PUT", "/api/scripts/mine", failWith(503));
  for (const method of ["GET", "DELETE"])
    expect((await other.fetch("/api/scripts/mine", { method })).status).toBe(404);
  await expect(other.arm("custom.mine")).rejects.toThrow("Unknown scenario");
  await other.api.request("PUT", "/api/scripts/mine", failWith(500));
  expect((await (await one.arm("custom.mine")).peer().call()).status).toBe(503);
});

test("a live feed carries its own account's rows, and outlasts another's erasure", async () => {
  const feed = liveFeed(server.url, bearer(one.me.apiToken));
  onTestFinished(feed.close);
  await feed.opened;
  await peer(other.me.link).call();
  await other.browser.request("POST", "/api/me/token");
  await other.browser.erase();
  await peer(one.me.link).call();
  await until(() => feed.rows.some(({ outcome }) => outcome === "result"));
  expect(new Set(feed.rows.map(({ email }) => email))).toEqual(new Set([one.me.email]));
});

test("erasing an account leaves another's rows and scripts", async () => {
  await one.api.request("PUT", "/api/scripts/mine", failWith(503));
  await peer(one.me.link).call();
  const rows = await one.api.observations();
  await peer(other.me.link).call();
  await other.browser.erase();
  expect(await one.api.observations()).toEqual(rows);
  expect((await one.fetch("/api/scripts/mine")).status).toBe(200);
});

test("a token does not work with another account's id put into it", async () => {
  const account = ({ me }) => me.apiToken.split("_")[1];
  const headers = bearer(one.me.apiToken.replace(account(one), account(other)));
  expect((await server.fetch("/api/me", { headers })).status).toBe(401);
});

test("an account that has used up its scripts leaves another's", async () => {
  const save = (who, name) => who.fetch(`/api/scripts/${name}`, { method: "PUT", body: {} });
  await Promise.all(times(50, (index) => save(one, index)));
  expect([(await save(one, "more")).status, (await save(other, "more")).status]).toEqual([
    409, 200,
  ]);
});

test("an account that has used up its open requests leaves another's", async () => {
  const run = await one.arm({
    rules: [{ when: { method: "ping", times: "always" }, do: [{ effect: "wait", ms: 60_000 }] }],
  });
  const client = run.peer("legacy");
  const open = times(256, () => client.request("ping"));
  await expect.poll(async () => (await run.facts()).requests).toBe(256);
  expect((await client.call()).headers["misfire-refused"]).toBe("open_requests");
  expect((await peer(other.me.link).call()).status).toBe(200);
  await run.end();
  await Promise.all(open);
});
