import { expect, test } from "vitest";
import { peer, until } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";
import { SlowDatabase } from "./slow-database.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { bearer, liveFeed, member, Visitor } from "./visitor.js";

const standIns = new StandIns();
const slow = new SlowDatabase();
const server = sharedServer({ settings: SETTINGS }, (options) =>
  slow.adjust(standIns.adjust(options)),
);
const join = (email) => member(server, standIns, email);
const SCRIPT = onCall({ effect: "reply", status: 503 });

const database = () => server.miniflare.getD1Database("DB");

/** All that D1 and KV hold, read past the Worker. Every test erases what it made. */
async function stored() {
  const { keys } = await (await server.miniflare.getKVNamespace("CONFIG")).list();
  const rows = await (await database()).prepare("select count(*) n from observations").first("n");
  return { rows, keys: keys.length };
}

/** Gives an account a saved scenario, a script and a row, and waits until the stores have them. */
async function furnish({ api, arm }) {
  await api.use({ scenario: "baseline" });
  await api.request("PUT", "/api/scripts/mine", SCRIPT);
  const run = await arm("baseline");
  await run.peer().call();
  await expect.poll(stored).toEqual({ rows: 1, keys: 2 });
  return run;
}

test("erasing empties D1 and KV, and ends every cookie, token, link and run URL for good", async () => {
  const person = await join();
  const { browser, me } = person;
  const run = await furnish(person);
  const elsewhere = (await join(me.email)).browser;
  const statuses = async () => [
    (await elsewhere.get("/api/me")).status,
    (await person.fetch("/api/me")).status,
    (await peer(me.url, "modern", { headers: bearer(me.token) }).call()).status,
    (await peer(me.link).call()).status,
    (await run.peer().call()).status,
  ];

  expect((await browser.erase()).status).toBe(204);
  expect(await stored()).toEqual({ rows: 0, keys: 0 });
  expect(browser.cookie()).toBe("");
  expect(await statuses()).toEqual([401, 401, 401, 404, 404]);

  const again = await join(me.email);
  expect(await statuses()).toEqual([401, 401, 401, 404, 404]);
  for (const list of ["observations", "runs", "scripts"])
    expect((await again.api.request("GET", `/api/${list}`))[list]).toEqual([]);
});

test("requests in flight end and leave no row, and the live feed closes", async () => {
  const { browser, me, api, arm } = await join();
  const feed = liveFeed(server.url, { cookie: browser.cookie(), origin: server.url });
  expect(await feed.opened).toBe(true);
  const stall = async (at) => (await arm(onCall({ effect: "wait", ms: 60_000, at }))).peer();
  const waiting = (await stall("start")).beginCall();
  const halfway = (await stall("body")).beginCall();
  const listening = peer(me.link).listen();
  await expect.poll(() => api.observations()).toHaveLength(3);

  await browser.erase();
  expect(await waiting.done).toMatchObject({
    status: 410,
    headers: { "misfire-refused": "erased" },
  });
  expect((await halfway.done).ending).toBe("aborted");
  expect((await listening.done).ending).toBe("clean");
  await expect.poll(feed.isOpen).toBe(false);
  // Reading flushes whatever has been left waiting.
  expect(await (await join(me.email)).api.observations()).toEqual([]);
  expect((await stored()).rows).toBe(0);
});

test("an erasure while D1 is down holds at once, and reaches D1 when it is back", async () => {
  const person = await join();
  await furnish(person);
  const db = await database();
  await db.exec("alter table observations rename to away");
  expect((await person.browser.erase()).status).toBe(204);
  expect((await person.fetch("/api/me")).status).toBe(401);
  await db.exec("alter table away rename to observations");
  await expect.poll(stored).toEqual({ rows: 0, keys: 0 });
});

test.each([{}, { confirm: "yes" }])("nothing is erased for %j", async (body) => {
  const { browser, me } = await join();
  const { status, json } = await browser.request("DELETE", "/api/me", body);
  expect(status).toBe(400);
  expect(json.error.message).toContain('"erase everything"');
  expect(await browser.email()).toBe(me.email);
});

test("the sixth erasure in ten minutes is refused, though five have gone before it", async () => {
  const email = "again@example.com";
  for (let i = 0; i < 5; i++) expect((await (await join(email)).browser.erase()).status).toBe(204);
  const { browser } = await join(email);
  const { status, json, headers } = await browser.erase();
  expect([status, await browser.email()]).toEqual([429, email]);
  expect(json.error.message).toContain("5 erasures in ten minutes");
  expect(Number(headers.get("retry-after"))).toBeGreaterThan(0);
});

test("a write on its way to D1 is erased too, while the owner's next account goes on", async () => {
  const browser = new Visitor(server.url);
  const signIn = () => browser.request("POST", "/auth/token", { token: server.token });
  const client = peer(`${server.url}/mcp`, "legacy", { headers: bearer(server.token) });
  await signIn();
  slow.hold();
  await client.call();
  await until(() => slow.waiting > 0);

  const erasing = browser.erase();
  await until(async () => (await browser.email()) === undefined);
  await client.request("ping");
  slow.release();
  expect((await erasing).status).toBe(204);
  expect(await server.api.observations()).toMatchObject([{ method: "ping" }]);
  expect((await stored()).rows).toBe(1);
  await signIn();
  await browser.erase();
});
