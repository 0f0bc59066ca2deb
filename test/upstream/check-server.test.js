// `misfire check --server`, as a user runs it.
import { appendFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { user } from "../cli/support/command.js";
import { DEFECTS } from "./planted/defects.js";
import { plantedAt } from "./planted/http.js";
import { check, commandLine, fixture, flawed, official, shopAt } from "./support.js";

async function checkServer(target, me = user(), ...flags) {
  const server = Array.isArray(target) ? commandLine(target) : target;
  const done = await me.run("check", "--server", server, "--json", "out.json", flags);
  const report = me.readJson("out.json");
  const statuses = report.checks.map(({ name, status }) => `${name} ${status}`);
  return { ...done, ...report, statuses };
}

const CLEAN = {
  code: 0,
  findings: [],
  statuses: ["smoke met", "conformance met", "adversarial met"],
};

test.each(["legacy", "modern"])(
  "passes a %s server of the SDK, as a command and at a URL",
  async (era) => {
    const shop = await shopAt(era);
    onTestFinished(shop.stop);
    expect(await checkServer(shop.url)).toMatchObject(CLEAN);
    expect(await checkServer(fixture("shop.js", "stdio", era))).toMatchObject(CLEAN);
  },
);

test("passes a stock server of SDK 1, and the official filesystem server", async () => {
  const me = user();
  const stock = await checkServer(fixture("stock.js"));
  expect(stock).toMatchObject(CLEAN);
  expect(stock.checks[2].notes.join()).toContain("converted or dropped");
  expect(await checkServer(official("filesystem", me.path("tmp")), me)).toMatchObject(CLEAN);
});

test("stops at one that does not start, and does not pass a gate that may call nothing", async () => {
  expect(await checkServer(flawed("does-not-start").command)).toMatchObject({
    code: 1,
    statuses: ["smoke unmet"],
    findings: [{ code: "crash" }],
  });
  expect(await checkServer(flawed("marks-nothing").command)).toMatchObject({
    code: 0,
    statuses: ["smoke met", "conformance met", "adversarial skipped"],
  });
});

test("reports a finding with its basis, clause and fix, in the terminal, JSON and JUnit", async () => {
  const me = user();
  const url = await plantedAt(DEFECTS.session_ended, onTestFinished);
  const { code, findings, stdout } = await checkServer(url, me, "--junit", "out.xml");
  const spec =
    "https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management";
  const rerun = expect.stringContaining(`check --server ${url}`);
  expect([code, findings]).toMatchObject([
    1,
    [
      {
        cause: "server.session_ended",
        severity: "medium",
        basis: "must",
        spec,
        cases: ["conformance"],
        rerun,
      },
    ],
  ]);
  for (const text of [stdout, me.read("out.xml")]) {
    expect(text).toMatch(/Does not answer 404.*Answer 404 if.*MUST/s);
    expect(text).toContain(spec);
  }
});

test("says what it is waiting for while a server hangs", async () => {
  const command = user().start(
    "check",
    "--server",
    commandLine(flawed("deep-hang").command),
    "--timeout",
    "600",
  );
  expect(
    await command.prints(/adversarial: \d+ of \d+: add, a as lists nested 120 deep/),
  ).toBeTruthy();
});

test("a history keeps a failure that running again would lose", async () => {
  const me = user();
  const run = (defect) =>
    check({ server: flawed(defect), gate: "smoke" }, me, "--history", "runs/log.jsonl");
  expect((await run("advertises-more")).code).toBe(1);
  appendFileSync(me.path("runs/log.jsonl"), '{"at":"half a li');
  const { code, stdout } = await run("none");
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining("smoke did not pass in 1 of the last 2 runs"),
  ]);
  const [first, , second] = me.read("runs/log.jsonl").split("\n");
  expect([JSON.parse(first), JSON.parse(second)]).toMatchObject([
    { checks: [{ status: "unmet" }], findings: [{ cause: "server.lists" }] },
    { checks: [{ status: "met" }], findings: [] },
  ]);

  const before = me.read("checks.yaml");
  const slip = await me.run("check", "--config", "checks.yaml", "--history", "checks.yaml");
  expect([slip.code, slip.stdout, me.read("checks.yaml")]).toEqual([2, "", before]);
});
