import { readFile } from "node:fs/promises";
import {
  Agent,
  MCPServerStreamableHttp,
  OpenAIProvider,
  Runner,
  setTracingDisabled,
} from "@openai/agents";
import { expect, test } from "vitest";
import { findingsOfTour, judgeTour } from "../../findings/tour.ts";
import { runAgent } from "../agents/fixtures/loop.js";
import { until } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import {
  browserTest,
  button,
  copied,
  expectAccessible,
  expectText,
  sharedBrowser,
} from "./support.js";
import { takeTour } from "./tourist.js";

const server = sharedServer();
const open = sharedBrowser(server);

const stopsOf = async () => (await server.api.scenarios()).find(({ id }) => id === "tour").stops;
const toolsFor = async (...cases) =>
  (await stopsOf()).filter((stop) => cases.includes(stop.case)).map(({ tool }) => tool);

/** An application on OpenAI's Agents SDK. */
const realAgent = (url) => async (model) => {
  setTracingDisabled(true);
  const mcp = new MCPServerStreamableHttp({ url, timeout: 2000 });
  await mcp.connect();
  const modelProvider = new OpenAIProvider({ baseURL: `${model}/v1`, apiKey: "made-up" });
  const agent = new Agent({ name: "Helper", model: "any", mcpServers: [mcp] });
  await new Runner({ modelProvider }).run(agent, "Go", { maxTurns: 100 });
  await mcp.close();
};

async function judged(run) {
  const [now, rows] = [await server.api.run(run.id), await run.rows()];
  return judgeTour(now, rows, await server.api.scenarios());
}

browserTest("a real agent takes the whole tour, in two conversations", async () => {
  const tools = (await stopsOf()).map(({ tool }) => tool);
  const page = await open("/tour");
  await button(page, "Start a tour").click();
  const url = await copied(page, "URL");
  expect(await copied(page, "the prompt")).toMatch(/Call its report tool with no arguments/);
  await page.getByRole("heading", { name: `0 of ${tools.length} done` }).waitFor();

  await takeTour(tools.slice(0, 5), realAgent(url));
  await page.getByRole("heading", { name: `5 of ${tools.length} done` }).waitFor();
  await page.getByText("It goes on from the next tool.").waitFor();
  await expectAccessible(page);

  await page.goto("/tour");
  const led = await takeTour(tools.slice(5), realAgent(url));
  expect(led.map((answer) => /Call (\w+) once|finished/.exec(answer)[1])).toEqual([
    ...tools.slice(5),
    undefined,
  ]);
  await page.getByRole("heading", { name: "The tour has ended" }).waitFor();
  const checklist = page.getByRole("list", { name: "Checklist" }).getByRole("listitem");
  await expectText(checklist.filter({ hasText: "errors.jsonrpc_error" }), /Clean/);
  await expectText(checklist.filter({ hasText: "result.empty:structured_only" }), /Finding/);
  await expectText(page.getByRole("article"), /structured.*rests on the model's word/is);
  await expectAccessible(page);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Report" }).click();
  const report = await readFile(await (await download).path(), "utf8");
  expect(report).toMatch(/result\.empty:structured_only.*rests on the model's word/s);
  for (const tool of tools) expect(report).toContain(tool);
});

test.each([
  [undefined, []],
  ["drops", [["lost_content", ["result.rich_content"]]]],
  ["silent", [["false_success", ["errors.jsonrpc_error", "http.html_error"]]]],
])("an agent with the flaw %s", async (flaw, expected) => {
  const run = await server.arm("tour");
  const tools = await toolsFor(
    "baseline",
    "errors.jsonrpc_error",
    "result.rich_content",
    "http.html_error",
  );
  await takeTour(tools, (model) => runAgent({ url: run.url, model, flaw }));
  const stops = await judged(run);
  expect(findingsOfTour(stops).map(({ code, cases }) => [code, cases])).toEqual(expected);
  expect(stops.filter(({ state }) => /clean|findings/.test(state))).toHaveLength(tools.length);
});

test("a model that copies no code is not taken at its word that one was missing", async () => {
  const run = await server.arm("tour");
  const peer = run.peer();
  for (const name of await toolsFor("baseline", "result.rich_content")) {
    await peer.call({ name });
    await peer.call({ name: "report", arguments: { tool: name, worked: true } });
  }
  const stop = (await judged(run)).find((it) => it.case.id === "result.rich_content");
  expect(stop).toMatchObject({ state: "unjudged", reason: expect.stringMatching(/did not copy/) });
});

test("a call that was given up early is not called clean", async () => {
  const run = await server.arm("tour");
  const peer = run.peer();
  const [name] = await toolsFor("framing.slow_drip");
  const call = peer.beginCall({ name });
  await until(() => call.status !== null);
  call.close();
  await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer" }]);
  await peer.call({ name: "report", arguments: { tool: name, worked: false } });
  expect((await judged(run)).find(({ tool }) => tool === name).state).toBe("unjudged");
});

test("a tour ends though its last stop ended the conversation", async () => {
  const run = await server.arm("tour");
  const peer = run.peer();
  async function callAfresh(name) {
    const legacy = run.peer("legacy");
    await legacy.open();
    await legacy.notify("notifications/initialized");
    await legacy.call({ name });
  }
  const tools = (await stopsOf()).map(({ tool }) => tool);
  const last = tools.pop();
  const calls = tools.map((name) => peer.beginCall({ name }));
  await until(async () => (await run.calls()).length === tools.length);
  for (const call of calls) call.close();
  await until(async () => (await run.rows({ outcome: "pending" })).length === 0);
  await callAfresh(last);
  const open = async () => (await judged(run)).filter(({ state }) => state === "called");
  expect(await open()).toHaveLength(1);
  await callAfresh("report");
  expect(await open()).toEqual([]);
});

test("of a report, only yes and no are kept", async () => {
  const run = await server.arm("tour");
  const peer = run.peer();
  await peer.call({ name: "sample_01" });
  const [{ word }] = (await run.calls())[0].markers;
  const report = (args) => peer.call({ name: "report", arguments: args });
  expect((await report({ tool: "sample_1", worked: true })).text).toContain("Nothing was noted");
  await report({ tool: "mcp__misfire__sample_01", worked: true, codes: [word, "my secret"] });

  const stored = await server.api.run(run.id);
  expect(stored.reports).toMatchObject([
    { tool: "sample_01", worked: true, markers: [{ word, seen: true }] },
  ]);
  expect(JSON.stringify([stored, await run.rows()])).not.toContain("my secret");
});
