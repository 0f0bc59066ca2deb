import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../cli/package-root.ts";
import { bearer, liveFeed, Visitor } from "../accounts/visitor.js";
import { LONG_MS, peer, until } from "../support/peer.js";
import { onCall } from "../support/server.js";
import { operator } from "./operator.js";

const WRANGLER = join(packageRoot, "node_modules/wrangler/bin/wrangler.js");
const OWNER_TOKEN = "the-token-of-the-owner";
const MCP_ORIGIN = "https://misfire.example.workers.dev";

let person;
let pages;
let url;
let browser;

beforeAll(async () => {
  person = await operator();
  const { home } = person;
  for (const name of ["wrangler.toml", "functions"])
    cpSync(join(packageRoot, "console", name), join(home, "console", name), { recursive: true });
  const settings = { SECRET: "s".repeat(32), OWNER_TOKEN, MCP_ORIGIN };
  const lines = Object.entries(settings).map((setting) => setting.join("="));
  writeFileSync(
    join(home, ".dev.vars"),
    [...lines, "GITHUB_CLIENT_ID=id", "GITHUB_CLIENT_SECRET=secret"].join("\n"),
  );

  const env = {
    ...person.env,
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
  };
  const wrangler = (cwd, line) =>
    spawn(process.execPath, [WRANGLER, ...line.split(" ")], { cwd, env });
  // The commands of docs/deploy.md, on free ports.
  await once(wrangler(home, "d1 migrations apply DB --local --force"), "exit");
  pages = wrangler(
    join(home, "console"),
    "pages dev -c wrangler.toml -c ../wrangler.toml --persist-to ../.wrangler/state --ip 127.0.0.1 --port 0 --inspector-port 0",
  );
  let output = "";
  for (const stream of [pages.stdout, pages.stderr]) stream.on("data", (text) => (output += text));
  await until(() => /Ready on \S+\n/.test(output) || pages.exitCode !== null, LONG_MS);
  url = /Ready on (\S+)/.exec(output)?.[1];
  if (!url) throw new Error(output);
  browser = new Visitor(url);
  await browser.request("POST", "/auth/token", { token: OWNER_TOKEN });
});

afterAll(async () => {
  if (pages.kill()) await once(pages, "exit");
  person.leave();
  expect(person.cloudflare.unexpected).toEqual([]);
});

test("Pages serves the console's page at any of its paths, as guarded as the Worker's", async () => {
  const fromWorker = await browser.get("/api/health");
  const guards = ["content-security-policy", "referrer-policy", "x-frame-options"];
  for (const path of ["/", "/messages"]) {
    const { text, headers } = await browser.get(path);
    expect(text).toBe(readFileSync(join(packageRoot, "dist/console/index.html"), "utf8"));
    for (const name of guards) expect(headers.get(name)).toBe(fromWorker.headers.get(name));
  }
});

test("the cookie works on the Pages origin, and the URLs handed out are the Worker's", async () => {
  expect((await browser.get("/api/me")).json).toMatchObject({
    email: "owner",
    url: `${MCP_ORIGIN}/mcp`,
  });
  const foreign = { origin: "https://example.com" };
  expect((await browser.request("POST", "/api/me/token", undefined, foreign)).status).toBe(403);
});

test("a fault is armed, met from the page, and seen live and in the record", async () => {
  const feed = liveFeed(url, { cookie: browser.cookie(), origin: url });
  onTestFinished(feed.close);
  expect(await feed.opened).toBe(true);
  const script = onCall({ effect: "reply", status: 503 });
  expect((await browser.request("PUT", "/api/scenario", { script })).status).toBe(200);
  const { token } = (await browser.get("/api/me")).json;
  const client = peer(`${url}/mcp`, "modern", { headers: { ...bearer(token), origin: url } });
  expect([(await client.call()).status, (await client.call()).status]).toEqual([503, 200]);
  await expect.poll(() => feed.rows.map(({ outcome }) => outcome)).toContain("http_error");
  expect((await browser.get("/api/observations")).json.observations).toHaveLength(2);
});

test("a provider is told to send people back to the Pages origin", async () => {
  const { location } = await browser.get("/auth/github");
  expect(new URL(location).searchParams.get("redirect_uri")).toBe(`${url}/auth/github/callback`);
});

test.each([
  "/api/nothing",
  "/auth/nothing",
  "/mcp/nothing",
  "/oauth/nothing",
  "/.well-known/oauth-authorization-server",
  "/register",
  "/authorize",
  "/token",
  "/elicitation/nothing",
])("%s reaches the Worker, and not the console's page", async (path) => {
  expect((await browser.get(path)).status).toBe(404);
});
