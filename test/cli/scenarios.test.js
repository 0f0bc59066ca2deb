import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { peer } from "../support/peer.js";
import { at, user } from "./support/command.js";
import { controlsIn, HOSTILE } from "./support/hostile.js";

const server = sharedAccount();
const current = async () => peer((await server.api.me()).link);

describe("scenarios", () => {
  test("lists every scenario, with no token", async () => {
    const { stdout } = await user().run("scenarios", "--url", server.url);
    const ids = (await server.api.scenarios()).map(({ id }) => id);
    expect(stdout.match(/^\S+(?= {2})/gm)).toEqual(ids);
  });

  test("describes those that match: parameters, cases and the correct client", async () => {
    const { stdout } = await user().run("scenarios", at(server), "http.rate_*");
    expect(stdout).toMatch(/^retryAfterSeconds +2 +\w/m);
    expect(stdout).toContain("WHAT A CORRECT CLIENT DOES");
    expect(stdout.match(/^http\.\w+:\w+/gm)).toEqual([
      "http.rate_limited:seconds",
      "http.rate_limited:date",
    ]);
  });

  test("says when none matches", async () => {
    expect(await user().run("scenarios", at(server), "strem.*")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('No scenario matches "strem.*"'),
    });
  });
});

describe("use", () => {
  test("applies to the very next request, with parameters typed by their schema", async () => {
    const words = ["errors.jsonrpc_error", "--param", "code=-32000", "--param", "message=404"];
    const { stdout } = await user().run("use", at(server), words);
    expect(stdout).toContain((await server.api.me()).link);
    expect((await (await current()).call()).json.error).toEqual({ code: -32000, message: "404" });
  });

  test("takes a case's id, and the user's tools as tools/list gives them", async () => {
    const me = user();
    const tools = [{ name: "create_order", inputSchema: { type: "object" } }];
    me.write("tools.json", { jsonrpc: "2.0", id: 1, result: { tools } });
    await me.run("use", at(server), "http.rate_limited:date", "--tools", "tools.json");
    const client = await current();
    expect((await client.request("tools/list")).json.result.tools).toMatchObject(tools);
    expect((await client.call({ name: "create_order" })).headers["retry-after"]).toMatch(/GMT$/);
  });

  test("takes a script in YAML, and names the line of a mistake in it", async () => {
    const me = user();
    const script = (status) =>
      `rules:\n  - when: { method: tools/call }\n    do:\n      - effect: reply\n        status: ${status}\n`;
    await me.run("use", at(server), "--script", me.write("good.yaml", script('"503"')));
    expect(await me.run("use", at(server), "--script", me.write("bad.yaml", script(5030)))).toEqual(
      {
        code: 2,
        stdout: "",
        stderr: expect.stringMatching(/^bad\.yaml, line 5: rules\[0\]\.do\[0\]\.status: Got 5030/),
      },
    );
    expect((await (await current()).call()).status).toBe(503);
  });

  test("with no server running, saves it for the next", async () => {
    const me = user();
    expect((await me.run("use", "http.html_error")).stdout).toContain("saved for the next");
    expect((await peer((await me.serve()).link).call()).status).toBe(502);
  });
});

describe("tail", () => {
  test("shows earlier rows, then a request that waits, and how it ends", async () => {
    const run = await server.arm("timeout.uncooperative_hang");
    await run.peer().request("tools/list");
    const tail = user().start("tail", at(server), "--run", run.id);
    await tail.prints(/timeout\.uncooperative_hang +tools\/list +200 +result/);

    await (await server.arm("baseline")).peer().call();
    run.peer().beginCall();
    await tail.prints(/tools\/call +--- +pending/);
    await run.end();
    await tail.prints(/tools\/call .* \d+ ms +fault: wait/);

    const { code, stdout } = await tail.pressCtrlC();
    expect(stdout.trim().split("\n")).toHaveLength(3);
    expect(code).toBe(130);
  });

  test("shows a retry, and a mistake with its clause", async () => {
    const run = await server.arm("errors.jsonrpc_error");
    await run.peer().call();
    await run.peer("modern", { headers: { accept: "*/*" } }).call();
    await user()
      .start("tail", at(server), "--run", run.id)
      .prints(/retry after \d+ ms.*\n +mistake: it sent an Accept.*2026-07-28.*#sending-messages/);
  });

  test("keeps a client's text as text, and prints rows as JSON", async () => {
    const run = await server.arm("baseline");
    const me = user();
    const plain = me.start("tail", at(server), "--run", run.id);
    const json = me.start("tail", at(server), "--run", run.id, "--json");
    await run.peer("legacy").request(HOSTILE);
    await Promise.all([plain.prints(/PASS forged.* ms.*\n/), json.prints(/"durationMs":\d.*\n/)]);
    expect(plain.stdout).not.toMatch(/^PASS/m);
    expect(controlsIn(plain.stdout + json.stdout)).toEqual([]);
    expect(JSON.parse(json.stdout.trim().split("\n").at(-1))).toEqual((await run.rows())[0]);
  });
});
