import { describe, expect, onTestFinished, test } from "vitest";
import { issue } from "../../worker/account/credentials.ts";
import { Sealer } from "../../worker/seal.ts";
import { peer, until } from "../support/peer.js";
import { onCall, sharedServer } from "../support/server.js";
import { exchange } from "../support/wire.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { bearer, liveFeed, member, Visitor } from "./visitor.js";

const SECRET = "a secret that only these tests know of";
const PUBLIC_HOST = "misfire.localhost";
const FOREIGN = { origin: "https://example.com" };

const standIns = new StandIns();
const server = sharedServer(
  { settings: { ...SETTINGS, SECRET }, publicUrl: `https://${PUBLIC_HOST}` },
  standIns.adjust,
);
const join = () => member(server, standIns);

function copyOf({ cookies }) {
  return Object.assign(new Visitor(server.url), { cookies: new Map(cookies) });
}

async function feedOf(browser) {
  const feed = liveFeed(server.url, { cookie: browser.cookie(), origin: server.url });
  onTestFinished(feed.close);
  expect(await feed.opened).toBe(true);
  return feed;
}

describe("the owner's token", () => {
  const signIn = (browser, body, headers) => browser.request("POST", "/auth/token", body, headers);

  test("signs in, with a cookie that scripts cannot read and that expires", async () => {
    const browser = new Visitor(server.url);
    const { json, setCookies } = await signIn(browser, { token: ` ${server.token}\n` });
    expect([json.email, await browser.email()]).toEqual(["owner", "owner"]);
    expect(setCookies.map((cookie) => cookie.replace(/=\w+/, ""))).toEqual(
      ["misfire", `misfire_${new URL(server.url).port}`].map(
        (name) => `${name}; Max-Age=2592000; Path=/; HttpOnly; SameSite=Lax`,
      ),
    );
  });

  test("gets a Secure cookie where the server is reached over HTTPS", async () => {
    const { headers } = await exchange(`${server.url}/auth/token`, {
      headers: { host: PUBLIC_HOST, origin: `https://${PUBLIC_HOST}` },
      body: JSON.stringify({ token: server.token }),
    });
    expect(headers["set-cookie"][0]).toContain("; Secure");
  });

  test.each([
    [{ token: "not the token" }, 401, "OWNER_TOKEN"],
    [{ token: "" }, 401, "OWNER_TOKEN"],
    [{ tokn: "x" }, 400, 'Did you mean "token"?'],
    ["", 400, "it is empty"],
  ])("is not %j, and the answer says why", async (body, status, words) => {
    const answer = await signIn(new Visitor(server.url), body);
    expect(answer).toMatchObject({ status, setCookies: [] });
    expect(answer.json.error.message).toContain(words);
  });

  test("is the only token that signs in", async () => {
    const { apiToken } = await server.api.me();
    expect((await signIn(new Visitor(server.url), { token: apiToken })).status).toBe(401);
  });

  test("does not sign in from another site's page", async () => {
    const answer = await signIn(new Visitor(server.url), { token: server.token }, FOREIGN);
    expect(answer).toMatchObject({ status: 403, setCookies: [] });
  });
});

describe("the cookie", () => {
  test("ends with signing out, as do its copies and its feed, but no other browser's", async () => {
    const { browser, me } = await join();
    const other = (await member(server, standIns, me.email)).browser;
    const copy = copyOf(browser);
    const [copysFeed, othersFeed] = [await feedOf(copy), await feedOf(other)];
    expect((await browser.request("POST", "/auth/logout")).status).toBe(204);

    expect(browser.cookie()).toBe("");
    expect((await copy.get("/api/me")).json.error.code).toBe("signed_out");
    expect((await copy.erase()).status).toBe(401);
    await expect.poll(copysFeed.isOpen).toBe(false);
    expect([await other.email(), othersFeed.isOpen()]).toEqual([me.email, true]);
  });

  test("is different for each of many sign-ins at once", async () => {
    const { me } = await join();
    const members = await Promise.all(
      Array.from({ length: 10 }, () => member(server, standIns, me.email)),
    );
    expect(new Set(members.map(({ browser }) => browser.cookie())).size).toBe(10);
  });

  test("can be signed out twice, or after erasure, with no effect on a later sign-in", async () => {
    const { browser, me } = await join();
    const [first, second] = [copyOf(browser), copyOf(browser)];
    await browser.erase();
    expect((await first.request("POST", "/auth/logout")).status).toBe(204);
    const later = await member(server, standIns, me.email);
    expect((await second.request("POST", "/auth/logout")).status).toBe(204);
    expect(await later.browser.email()).toBe(me.email);
  });

  test("stops working when it expires, or if its expiry is changed", async () => {
    const { browser } = await join();
    const [, account, stamp, expiry, seal] = browser.cookie().split("_");
    const sealed = (at) => issue(Sealer.of(SECRET), "cookie", account, stamp, at);
    const status = async (value) =>
      (await browser.request("GET", "/api/me", undefined, { cookie: `misfire=${value}` })).status;
    expect(await status(sealed(Date.now() + 60_000))).toBe(200);
    expect(await status(sealed(Date.now() - 1))).toBe(401);
    expect(await status(["mfc", account, stamp, Number(expiry) + 1, seal].join("_"))).toBe(401);
  });

  test.each([
    ["PUT", "/api/scenario", { scenario: "baseline" }],
    ["POST", "/api/me/token"],
    ["DELETE", "/api/me", { confirm: "erase everything" }],
    ["POST", "/api/feedback", { message: "Hello" }],
    ["POST", "/auth/logout"],
  ])("does not %s %s for another origin", async (method, path, body) => {
    const { browser, me } = await join();
    for (const origin of [FOREIGN.origin, "null", "http://127.0.0.1:1"]) {
      const { status, json } = await browser.request(method, path, body, { origin });
      expect([status, json.error.code]).toEqual([403, "foreign_origin"]);
    }
    expect((await browser.get("/api/me")).json).toEqual(me);
  });

  test("opens the live feed for our own pages only", async () => {
    const cookie = (await join()).browser.cookie();
    expect(await liveFeed(server.url, { cookie, ...FOREIGN }).opened).toBe(false);
    const own = liveFeed(server.url, { cookie, origin: server.url });
    onTestFinished(own.close);
    expect(await own.opened).toBe(true);
  });

  test("does not open /mcp", async () => {
    const headers = { cookie: (await join()).browser.cookie() };
    expect((await peer(`${server.url}/mcp`, "modern", { headers }).call()).status).toBe(401);
  });
});

describe("replacing the tokens", () => {
  const local = (url) => server.url + new URL(url).pathname;
  const call = (token) => peer(`${server.url}/mcp`, "modern", { headers: bearer(token) }).call();
  const statuses = async ({ token, apiToken, link }) => [
    (await call(token)).status,
    (await server.fetch("/api/me", { headers: bearer(apiToken) })).status,
    (await peer(local(link)).call()).status,
  ];
  const replace = async (browser) => (await browser.request("POST", "/api/me/token")).json;

  test("stops both and the link at once, and keeps runs, rows and the cookie", async () => {
    const { browser, me, arm } = await join();
    const run = await arm("baseline");
    expect(await statuses(me)).toEqual([200, 200, 200]);
    const renewed = await replace(browser);
    expect(await statuses(me)).toEqual([401, 401, 404]);
    expect(await statuses(renewed)).toEqual([200, 200, 200]);
    expect((await peer(local(run.url)).call()).status).toBe(200);
    expect((await browser.get("/api/observations")).json.observations).toHaveLength(5);
  });

  test("ends the requests and the feed that the old ones had open", async () => {
    const { browser, me, api } = await join();
    await api.use({ script: onCall({ effect: "wait", ms: 60_000 }) });
    const feed = liveFeed(server.url, bearer(me.apiToken));
    await feed.opened;
    const waiting = call(me.token);
    await until(() => feed.rows.length > 0);
    await replace(browser);
    expect((await waiting).headers["misfire-refused"]).toBe("bad_token");
    await expect.poll(feed.isOpen).toBe(false);
  });

  test("can sign out all other browsers, and copies of the caller's own cookie", async () => {
    const { browser, me } = await join();
    const other = (await member(server, standIns, me.email)).browser;
    const copy = copyOf(browser);
    const feed = await feedOf(other);
    await replace(browser);
    expect([await other.email(), await copy.email()]).toEqual([me.email, me.email]);

    const answer = await browser.request("POST", "/api/me/token?signOutOthers=true");
    expect([...answer.headers.values()].filter((value) => value.startsWith("mfc"))).toEqual([]);
    expect((await browser.get("/api/me")).json).toEqual(answer.json);
    expect([await other.email(), await copy.email()]).toEqual([undefined, undefined]);
    await expect.poll(feed.isOpen).toBe(false);
    expect((await member(server, standIns, me.email)).me).toEqual(answer.json);
  });

  test("changes nothing if signOutOthers is invalid", async () => {
    const { browser, me } = await join();
    expect((await browser.request("POST", "/api/me/token?signOutOthers=maybe")).status).toBe(400);
    expect((await browser.get("/api/me")).json).toEqual(me);
  });

  test("leaves OWNER_TOKEN as it is", async () => {
    const browser = new Visitor(server.url);
    await browser.request("POST", "/auth/token", { token: server.token });
    const renewed = await replace(browser);
    expect(await server.api.me()).toEqual(renewed);
  });
});

test.each([
  ["POST", "/api/me/token"],
  ["DELETE", "/api/me"],
  ["POST", "/api/feedback"],
])("no token can %s %s", async (method, path) => {
  const response = await server.fetch(path, { method });
  expect([response.status, (await response.json()).error.code]).toEqual([403, "cookie_only"]);
});

test("the MCP token does not open the API, and says which one does", async () => {
  const { token } = await server.api.me();
  const response = await server.fetch("/api/me", { headers: bearer(token) });
  expect(response.status).toBe(401);
  expect((await response.json()).error.message).toContain("Send the API token");
});
