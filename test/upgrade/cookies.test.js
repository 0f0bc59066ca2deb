import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Visitor } from "../accounts/visitor.js";
import { tempFolder } from "../support/files.js";
import { withProbe } from "../support/probe.js";
import { start } from "../support/server.js";

/**
 * signed-in.tar.gz is a data folder that commit 404c746 wrote, before a sign-out was stored. Its
 * cookies.json has three of the owner's cookies, and the time at which they were given out.
 */
test("cookies of an earlier release work until they are signed out", async () => {
  const data = tempFolder();
  execFileSync("tar", ["-xzf", join(import.meta.dirname, "signed-in.tar.gz"), "-C", data]);
  const { cookies, writtenAt } = JSON.parse(readFileSync(join(data, "cookies.json"), "utf8"));
  let server;
  async function restart() {
    await server?.stop();
    server = await start({ data }, withProbe);
    const body = JSON.stringify({ clockAheadMs: writtenAt - Date.now() });
    await fetch(`${server.url}/probe`, { method: "POST", body });
  }
  const send = (value, method, path) =>
    new Visitor(server.url).request(method, path, undefined, { cookie: `misfire=${value}` });
  const statuses = () =>
    Promise.all(cookies.map(async (value) => (await send(value, "GET", "/api/me")).status));

  await restart();
  onTestFinished(() => server.stop());
  expect(await statuses()).toEqual([200, 200, 200]);
  await send(cookies[0], "POST", "/auth/logout");
  await restart();
  expect(await statuses()).toEqual([401, 200, 200]);
  await send(cookies[1], "POST", "/api/me/token?signOutOthers=true");
  expect(await statuses()).toEqual([401, 401, 401]);
});
