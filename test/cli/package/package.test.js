import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fixture, ROOT, user } from "../support/command.js";
import { descendantsOf, survivorsOf } from "../support/processes.js";
import { commitTree, findNode20, install, packTarball, shellWith } from "./install.js";

const folder = mkdtempSync(join(tmpdir(), "misfire-package-"));
const nodes = { "the pinned Node": process.execPath };
/** The pinned Node installs with npm 12, and Node 20 with the machine's own. */
const WAYS = ["tarball", "git"].flatMap((source) => [
  [source, "the pinned Node"],
  [source, "Node 20"],
]);
const projectOf = (source, node) => join(folder, `${source} on ${node}`);

beforeAll(async () => {
  const old = await findNode20(folder);
  nodes["Node 20"] = old;
  const sources = { tarball: packTarball(folder), git: commitTree(folder) };
  await Promise.all(
    WAYS.map(async ([source, node]) =>
      install(projectOf(source, node), await sources[source], nodes[node]),
    ),
  );
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const SUITE = `import { type Facts, startMisfire } from "mcp-misfire";

const misfire = await startMisfire();
const run = await misfire.arm({
  script: { rules: [{ when: { method: "*" }, do: [{ effect: "reply", status: 503 }] }] },
});
const { status } = await fetch(run.url, {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
});
const facts: Facts = await run.facts();
const { reached } = await run.judge({ error: new Error("HTTP 503") });
const model = await run.model();
await fetch(\`\${model.url}/v1/responses\`, { method: "POST", body: '{"input":"Go"}' });
console.log(status, facts.faults, reached, (await model.judge()).reached);
await model.stop();
await misfire.stop();

export const mistakes = () => [
  // @ts-expect-error There is no such fact.
  facts.fauts,
  // @ts-expect-error There is no such effect.
  misfire.arm({ script: { rules: [{ when: { method: "*" }, do: [{ effect: "explode" }] }] } }),
];
`;

const DRIVER = `import { drive, type Target } from "mcp-misfire/driver";

await drive(({ url }: Target) => ({
  connect() {},
  list: () => [{ name: "echo" }],
  call: async (name) => ({ name, url }),
  close() {},
}));

// @ts-expect-error It lacks three members.
export const mistake = () => drive(() => ({ connect() {} }));
`;

describe.each(WAYS)("installed from %s, on %s", (source, node) => {
  const project = projectOf(source, node);
  const running = (...bin) => user({ bin, env: shellWith(nodes[node]) });
  const misfire = () => running(join(project, "node_modules/.bin/misfire"));
  const relaunches = node === "Node 20";

  test("serve has its console, call and sweep work, and Ctrl-C ends it all", async () => {
    const me = misfire();
    const { url, command } = await me.serve();
    const notice =
      /^Misfire needs Node .* this is 20\..* so it runs on Node 24\S+, which npm downloads the first time\.$/m;
    expect(notice.test(command.stderr)).toBe(relaunches);

    const files = (await (await fetch(url)).text()).match(/(?<=(src|href)=")\/[^"]+/g);
    expect(files).toContainEqual(expect.stringMatching(/\.js$/));
    for (const file of files) expect((await fetch(url + file)).status, file).toBe(200);

    expect(await me.run("call", "--scenario", "errors.tool_error")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Outcome   tool_error"),
    });

    // The client is run on the user's own Node, whichever one Misfire runs on.
    const [, client] = fixture("client.js");
    const words = ["sh", "-c", `node --version > version; node "$0"`, client];
    const { stdout } = await me.run(
      "sweep",
      "--only",
      "errors.jsonrpc_error",
      "--table",
      "--",
      words,
    );
    expect(stdout).toMatch(/^errors\.jsonrpc_error .* protocol_error, exit 3/m);
    expect(me.read("version").startsWith("v20.")).toBe(relaunches);

    const family = descendantsOf(command.pid);
    expect((await command.pressCtrlC()).code).toBe(0);
    await expect.poll(() => survivorsOf(family)).toEqual([]);
    expect(existsSync(me.path("data/server.json"))).toBe(false);
  });

  test("the library and the driver have types that need nothing else, and run", async () => {
    writeFileSync(join(project, "driver.ts"), DRIVER);
    writeFileSync(join(project, "suite.ts"), SUITE);
    const options = { strict: true, module: "nodenext", target: "esnext", types: [] };
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions: options }));
    const tsc = user({ bin: [process.execPath, join(ROOT, "node_modules/typescript/bin/tsc")] });
    expect(await tsc.run("--project", project)).toMatchObject({ code: 0, stdout: "" });
    expect(await running("node").run(join(project, "suite.js"))).toMatchObject({
      code: 0,
      stdout: "503 1 true true\n",
    });
    const driver = running("node").start(join(project, "driver.js"));
    driver.answer('{"id":1,"do":"open","url":"http://127.0.0.1/mcp","timeoutMs":3000}');
    await driver.prints(/"id":1/);
    driver.answer('{"id":2,"do":"list"}');
    await driver.prints(/"id":2,"result":\[\{"name":"echo"\}\]/);
    expect((await driver.type("").done).code).toBe(0);
  });

  test("the bundled clients can be swept", async () => {
    const sweep = (name) =>
      misfire().run("sweep", "--client", name, "--only", "stream.ends_unanswered:abort");
    expect((await sweep("reference")).stdout).toContain("1 case: 1 failed");
    expect((await sweep("careful")).stdout).toContain("1 case: 1 clean");
  });

  test("stdio serves a client, and {model} starts a model", async () => {
    const stdio = misfire().start("stdio", "--scenario", "baseline");
    const clientInfo = { name: "test", version: "1" };
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    stdio.answer(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
    await stdio.prints(/"serverInfo"/);

    const agent = [
      process.execPath,
      join(ROOT, "test/agents/fixtures/openai-agents.js"),
      "{model}/v1",
    ];
    const { stdout } = await misfire().run("sweep", "--only", "baseline", "--", agent);
    expect(stdout).toContain("1 case: 1 clean");
  });

  test("every file that the README links to is there", () => {
    const inPackage = (file) => join(project, "node_modules/mcp-misfire", file);
    const readme = readFileSync(inPackage("README.md"), "utf8");
    const links = Array.from(readme.matchAll(/\]\((?!\w+:)([^)#]+)/g), ([, link]) => link);
    expect(links).not.toEqual([]);
    expect(links.filter((link) => !existsSync(inPackage(link)))).toEqual([]);
  });

  test("the files that are meant to be copied are there", () => {
    for (const file of ["driver/misfire_driver.py", "clients/careful/retry-after.ts"]) {
      expect(existsSync(join(project, "node_modules/mcp-misfire", file)), file).toBe(true);
    }
  });
});

test.each([
  ["cli", "zod", "Colin McDonnell"],
  ["worker", "hono", "Yusuke Wada"],
  ["console", "react", "Meta Platforms"],
])("the %s comes with the licence of %s, which it bundles", (part, name, holder) => {
  const dist = join(projectOf(...WAYS[0]), "node_modules/mcp-misfire/dist");
  const notices = readFileSync(join(dist, part, "licenses.md"), "utf8").split(/^## /m);
  expect(notices.find((notice) => notice.startsWith(`${name} - `))).toContain(holder);
});
