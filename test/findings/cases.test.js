import { globSync, readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { FINDING_CODES } from "../../core/codes.ts";
import { isHealthyCall } from "../../core/healthy.ts";
import { fitPlan, METHODS } from "../../core/plan.ts";
import { EXPECTATION_NAMES } from "../../findings/expectations/index.ts";
import { sharedAccount } from "../support/account.js";

const server = sharedAccount();
let cases;
beforeAll(async () => {
  cases = (await server.api.scenarios()).flatMap(({ id, quickParams, cases }) =>
    cases.map((each) => ({ ...each, scenario: id, params: { ...quickParams, ...each.params } })),
  );
});

const failing = (isSound) => cases.filter((each) => !isSound(each)).map(({ id }) => id);
const expects = ({ expectations }, rule) => expectations.some((each) => each.rule === rule);
const callSteps = ({ plan }) => plan.steps.filter((step) => step.do === "call");
const find = (id) => cases.find((each) => each.id === id);

test("every plan connects first, asks for a result, and closes once", () => {
  const shape = ({ plan }) =>
    plan.steps.map((step) => (step.do in METHODS ? "call" : step.do)).join(" ");
  expect(
    failing((each) => /^connect list (?!.*close.*close).*call.* close( pause)?$/.test(shape(each))),
  ).toEqual(["capabilities.partial:no_tools"]);
});

test("no two calls of a plan are the same, and no two of its steps call back to back", () => {
  const calls = (each) =>
    callSteps(each).flatMap((step) =>
      step.calls.filter((it) => !isHealthyCall(it)).map((it) => JSON.stringify(it)),
    );
  expect(failing((each) => new Set(calls(each)).size === calls(each).length)).toEqual([]);
  const always = ({ plan }) =>
    plan.steps.filter(({ ifFailed }) => !ifFailed).map((step) => step.do);
  expect(failing((each) => !always(each).join(" ").includes("call call"))).toEqual([]);
});

test("a plan gives each of its expectations the chance to fail", () => {
  const requests = ({ plan }) => plan.steps.filter((step) => step.do in METHODS);
  expect(failing((each) => !expects(each, "recovers") || requests(each).length === 3)).toEqual([]);
  expect(
    failing((each) => !expects(each, "closes") || each.plan.steps.at(-1).do === "pause"),
  ).toEqual([]);
});

test("a sweep's stalls outlast the plan's timeout, and not its patience", async () => {
  for (const each of cases.filter(({ id }) => /^(timeout\.|stream\.stalls)/.test(id))) {
    const run = await server.arm(each.scenario, each.params);
    const { ms } = run.script.rules[0].do.find(({ effect }) => effect === "wait");
    expect(ms - each.plan.timeoutMs, each.id).toBeGreaterThanOrEqual(1000);
    expect(ms, each.id).toBeLessThan(each.plan.patienceMs);
  }
});

test("the tools that plans call are listed", async () => {
  for (const each of [find("baseline"), find("compat.sdk_v2")]) {
    const { tools } = (await (await server.arm(each.scenario)).peer().request("tools/list")).json
      .result;
    expect(tools.map(({ name }) => name)).toContain(callSteps(each)[0].calls[0].tool);
  }
});

test("every case expects something in each of its revisions, and only a MUST or a SHOULD has a clause", () => {
  const expectsIn = ({ expectations }, revision) =>
    expectations.some(({ basis }) => basis[revision]);
  const isLinked = ({ basis, specs }) =>
    Object.entries(basis).every(([it, level]) => URL.canParse(specs[it]) === (level !== "advice"));
  expect(failing(({ expectations }) => expectations.every(isLinked))).toEqual([]);
  expect(failing((each) => Object.keys(each.legality).every((it) => expectsIn(each, it)))).toEqual(
    [],
  );
});

test("no client is expected to accept a violation", () => {
  const bears = ({ expectations, legality }) =>
    expectations
      .filter(({ code }) => code === "rejects_legal")
      .flatMap(({ basis }) => Object.keys(basis).map((revision) => legality[revision]));
  expect(failing((each) => !bears(each).includes("violation"))).toEqual([]);
  expect(bears(find("result.rich_content"))).toEqual(["legal", "legal", "legal"]);
});

test("a MUST or a SHOULD that a case expects is in what it says of a correct client", () => {
  const levels = ({ expectations }) =>
    expectations
      .filter(({ rule }) => rule !== "keeps_protocol")
      .flatMap(({ basis }) => Object.values(basis));
  const says = (each, level) => each.correctClient.includes(`(${level.toUpperCase()})`);
  expect(
    failing((each) => levels(each).every((level) => level === "advice" || says(each, level))),
  ).toEqual([]);
});

test("some case tests each expectation, and so each code", () => {
  const listed = cases.flatMap(({ expectations }) => expectations);
  // It is about gateways alone, and holds in every case that has a notification.
  const rules = ["passes_notifications", ...listed.map(({ rule }) => rule)];
  expect(new Set(rules)).toEqual(new Set(EXPECTATION_NAMES));
  expect(new Set(listed.map(({ code }) => code))).toEqual(new Set(FINDING_CODES));
});

test("the findings name no scenario", () => {
  const source = globSync("findings/**/*.ts")
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  expect(failing(({ scenario }) => !new RegExp(`["'\`]${scenario}`).test(source))).toEqual([]);
});

test("a user's tool takes the default tool's place, and no other's", () => {
  const own = { tool: "create_order", arguments: { item: "tea" } };
  const calls = (plan) => callSteps({ plan }).flatMap((step) => step.calls);
  expect(calls(fitPlan(find("errors.tool_error").plan, own))).toEqual([own, own, own]);
  expect(calls(fitPlan(find("baseline").plan, { tool: "ping" }))[0]).toEqual({
    tool: "ping",
    arguments: {},
  });
  expect(fitPlan(find("compat.sdk_v2").plan, own)).toEqual(find("compat.sdk_v2").plan);
  expect(fitPlan(find("baseline").plan, { timeoutMs: 10_000 })).toMatchObject({
    timeoutMs: 10_000,
    patienceMs: 22_000,
  });
});
