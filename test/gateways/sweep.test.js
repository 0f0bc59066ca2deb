import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GATEWAY_NAMES } from "../../cli/gateways/built-in.ts";
import { GATEWAYS } from "../../cli/gateways/gateway.ts";
import { fill, WrittenRecipe } from "../../cli/recipes/recipe.ts";
import { at, ROOT, user } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";

const server = sharedAccount();
const fixture = (name) => join(import.meta.dirname, "fixtures", name);
const recipe = (serves, ...args) => ({ name: "Small", program: process.execPath, args, serves });

const AT_PORT = "http://127.0.0.1:{port}/mcp";
const flawedRelay = (flaw) => recipe(AT_PORT, fixture("relay.js"), "http", "{url}", "{port}", flaw);
const httpRelay = flawedRelay("none");
const stdioRelay = (flaw) => recipe("stdio", fixture("relay.js"), "stdio", "{command}", flaw);
const joiner = (flaw) =>
  recipe("stdio", fixture("joiner.js"), flaw, "{timeoutMs}", "{url}", "{healthyUrl}");

async function sweep(gateway, only, ...flags) {
  const me = user();
  const given = typeof gateway === "string" ? gateway : me.write("gateway.json", gateway);
  const words = ["--gateway", given, "--only", only, "--json", "out.json", ...flags];
  const done = await me.run("sweep", at(server), words);
  return { ...done, ...(done.code !== 2 && me.readJson("out.json")) };
}

const statuses = ({ cases }) => new Set(cases.map(({ status }) => status));

const FLAWS = [
  ["drops_progress", "stream.progress:steady", "drops_progress"],
  ["drops_list_changes", "catalog.mutation", "drops_list_changes"],
  ["drops_cancellation", "timeout.uncooperative_hang", "abandons_request"],
  ["drops_errors", "errors.jsonrpc_error", "waits_after_failure"],
  ["swallows_errors", "errors.jsonrpc_error", "hides_failure"],
  ["drops_flag", "errors.tool_error", "drops_is_error"],
  ["drops_structure", "result.empty:structured_only", "fails_on_a_result_with_no_content"],
  ["calls_twice", "baseline", "resends_call"],
  ["exits", "errors.jsonrpc_error", "dies"],
];

test.each([
  ["HTTP", httpRelay],
  ["stdio", stdioRelay("none")],
])("a gateway that passes faults on unchanged is clean, on %s", async (_, gateway) => {
  const report = await sweep(gateway, FLAWS.map(([, id]) => id).join());
  expect([report.findings, statuses(report)]).toEqual([[], new Set(["clean"])]);
  expect(report.gateway).toMatchObject({ name: "Small" });
});

test.each(FLAWS)("a gateway that %s is found out by %s", async (flaw, id, cause) => {
  const { findings } = await sweep(stdioRelay(flaw), id);
  expect(findings.map((it) => it.cause)).toEqual([cause]);
  expect(findings[0].evidence).not.toMatch(/the client/i);
  expect(findings[0].repair).toBeUndefined();
});

test.each([
  ["buffers", "stream.progress:steady", ["holds_progress"]],
  ["drops_headers", "http.rate_limited", ["drops_retry_after"]],
  ["none", "http.rate_limited", []],
  ["any_path", "errors.http_status_per_method,http.denied:null_id_401", []],
])("a proxy on HTTP with the trait %s has, in %s, the findings %j", async (trait, ids, causes) => {
  const { findings, totals } = await sweep(flawedRelay(trait), ids);
  expect(findings.map((it) => it.cause)).toEqual(causes);
  expect(totals.unjudged + totals.unreached).toBe(0);
});

test("a gateway that keeps its servers apart is clean in every case of isolation", async () => {
  const report = await sweep(joiner("none"), "isolation.*");
  expect([report.cases.length, statuses(report)]).toEqual([10, new Set(["clean"])]);
});

test.each([
  ["all_or_nothing", "isolation.start:down", "not_isolated_from_a_failed_start"],
  ["all_or_nothing", "isolation.list:invalid", "not_isolated_from_a_broken_list"],
  ["one_queue", "isolation.later:hangs", "holds_up_other_servers"],
  ["no_prefix", "isolation.same_name", "not_isolated_from_a_shared_name"],
])("a gateway with the flaw %s fails %s", async (flaw, id, cause) => {
  const { findings } = await sweep(joiner(flaw), id);
  expect(findings).toMatchObject([{ code: "no_isolation", cause, cases: [id] }]);
});

test("a gateway that does not start stops the sweep, with what it printed", async () => {
  const broken = recipe(AT_PORT, "-e", "console.error('no such flag'); process.exit(4)", "{url}");
  const { code, stderr } = await sweep(broken, "errors.tool_error");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/exited with 4.*no such flag/s)]);
});

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts a gateway as its operator would, and gives its URL. */
async function run(port, ...words) {
  const running = spawn(process.execPath, words);
  onTestFinished(() => running.kill());
  const listens = () =>
    fetch(`http://127.0.0.1:${port}/`).then(
      () => true,
      () => false,
    );
  await expect.poll(listens).toBe(true);
  return `http://127.0.0.1:${port}/mcp`;
}

test("a running gateway is swept at its URL, with its upstream on HTTP", async () => {
  const port = await freePort();
  const { url } = await server.api.use({ scenario: "baseline" });
  const address = await run(port, fixture("relay.js"), "http", url, port);
  const report = await sweep(
    address,
    "baseline,errors.*_error",
    "--current",
    "--client",
    "careful",
  );
  expect([report.code, statuses(report)]).toEqual([0, new Set(["clean"])]);
  expect((await sweep(address, "baseline")).stderr).toContain("Add --current");
});

test("a running gateway is swept with its upstream on stdio, with no case skipped", async () => {
  const port = await freePort();
  const { url } = await server.api.use({ scenario: "baseline" });
  const upstream = [join(ROOT, "bin/misfire.js"), "stdio", "--url", url];
  const address = await run(port, fixture("front.js"), port, process.execPath, ...upstream);
  const flags = ["--current", "--transport", "stdio"];
  const report = await sweep(address, "baseline,errors.tool_error,errors.jsonrpc_error", ...flags);
  expect([report.code, statuses(report)]).toEqual([0, new Set(["clean"])]);
});

test.each(GATEWAY_NAMES)("the recipe %s leaves no placeholder unfilled", (name) => {
  const written = new WrittenRecipe(GATEWAYS, name);
  const values = { url: "U", command: "C", healthyUrl: "H", home: "", cache: "", port: 7 };
  const filled = fill(written.on(written.transport), { ...values, timeoutMs: 1 });
  expect(JSON.stringify(filled)).not.toMatch(/\{\w+\}/);
});

test.each([
  [{ ...httpRelay, serves: "http://127.0.0.1:8080/mcp" }, /each has a port of its own/],
  [recipe("stdio", "no-upstream"), /It has no \{url\}/],
])("a recipe that cannot work is refused: %#", async (gateway, message) => {
  expect(await sweep(gateway, "baseline")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
