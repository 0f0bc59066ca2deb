import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { peer } from "../support/peer.js";
import { start } from "../support/server.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { bearer, member, Visitor, verified } from "./visitor.js";

const standIns = new StandIns();

/** A copy that keeps its data and its port while its settings change, as over a redeploy. */
function deployment() {
  const data = mkdtempSync(join(tmpdir(), "misfire-settings-"));
  let server;
  onTestFinished(async () => {
    await server?.stop();
    rmSync(data, { recursive: true });
  });
  return async (settings) => {
    await server?.stop();
    const port = server && Number(new URL(server.url).port);
    server = await start({ data, port, settings: { ...SETTINGS, ...settings } }, standIns.adjust);
    return server;
  };
}

test("a change of settings withdraws the access that the old ones gave", async () => {
  const deploy = deployment();
  const first = await deploy({});
  const leaver = await member(first, standIns, "leaver@example.org");
  const stayer = await member(first, standIns, "stayer@example.com");
  const run = await leaver.arm("baseline");
  const owner = new Visitor(first.url);
  await owner.request("POST", "/auth/token", { token: first.token });
  const { apiToken } = await first.api.me();
  const ownersRun = await first.arm("baseline");

  const OWNER_TOKEN = "the new token of the owner";
  const second = await deploy({ ALLOWED_EMAILS: "example.com", OWNER_TOKEN });
  expect(await stayer.browser.email()).toBe("stayer@example.com");
  expect((await leaver.browser.get("/api/me")).json.error.code).toBe("signed_out");
  await expect(leaver.api.me()).rejects.toThrow("ALLOWED_EMAILS");
  for (const url of [leaver.me.link, run.url])
    expect((await peer(url).call()).headers["misfire-refused"]).toBe("not_allowed");

  const asOwner = (token) => second.fetch(`/api/runs/${ownersRun.id}`, { headers: bearer(token) });
  expect(await owner.email()).toBeUndefined();
  for (const old of [first.token, apiToken]) expect((await asOwner(old)).status).toBe(401);
  expect((await asOwner(OWNER_TOKEN)).status).toBe(200);

  await deploy({ ALLOWED_EMAILS: "example.com example.org" });
  expect((await run.peer().call()).status).toBe(200);
});

test("no provider's token and no credential of ours is ever stored", async () => {
  const server = await deployment()({});
  const { me, browser, api } = await member(server, standIns);
  await new Visitor(server.url).signIn(standIns, "github", verified(me.email));
  await peer(me.url, "modern", { headers: bearer(me.token) }).call();
  await peer(me.link).call();
  expect(await api.observations()).toHaveLength(2);
  await server.stop();

  const files = globSync(join(server.data, "state/**/*.sqlite*"));
  const disk = files.map((file) => readFileSync(file, "latin1")).join();
  expect(disk).toContain(me.email);
  const seals = [me.token, me.apiToken, me.link, browser.cookie()].map((it) => it.slice(-32));
  expect([...standIns.issued, ...seals].filter((secret) => disk.includes(secret))).toEqual([]);
});

test.each([
  ["SECRET", ""],
  ["OWNER_TOKEN", "too short"],
])("with %s set to %j, everything says only how to set it", async (name, value) => {
  const server = await deployment()({ [name]: value });
  for (const path of ["/", "/api/health", "/api/me", "/auth/google", "/mcp"]) {
    const response = await server.fetch(path, { redirect: "manual" });
    expect(response.status).toBe(503);
    expect((await response.json()).error.message).toContain(`wrangler secret put ${name}`);
  }
});
