import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { sharedServer } from "../support/server.js";
import {
  armCurrent,
  armFromOutside,
  barOf,
  browserTest,
  button,
  copied,
  expectAccessible,
  expectText,
  field,
  goTo,
  rowsOf,
  sharedBrowser,
} from "./support.js";

const server = sharedServer();
const open = sharedBrowser(server);

const current = () => server.api.run("current");
const choose = (page, id) => page.locator(`.catalog a[href$="id=${id}"]`).click();
const notesOf = async (input) =>
  input.page().locator(`[id="${await input.getAttribute("aria-describedby")}"]`);

browserTest("every scenario's untouched form gives its defaults", async () => {
  const { scenarios } = await (await server.fetch("/api/scenarios")).json();
  const page = await open("/scenarios");
  await button(page, "Save and arm").waitFor();
  // All in the page, since a round trip for each click would take far longer than the clicks.
  const sent = await page.evaluate(async () => {
    const bodies = [];
    const turn = () => new Promise((resolve) => setTimeout(resolve));
    window.fetch = (_, { method, body }) =>
      new Promise(() => method === "PUT" && bodies.push(JSON.parse(body)));
    for (const link of document.querySelectorAll(".catalog li a")) {
      link.click();
      await turn();
      document.querySelector("form.detail").requestSubmit();
      await turn();
    }
    return bodies;
  });
  expect(Object.fromEntries(sent.map(({ scenario, params }) => [scenario, params]))).toEqual(
    Object.fromEntries(scenarios.map(({ id, defaults }) => [id, defaults])),
  );
});

browserTest("a mistake is shown at its field, and arms nothing", async () => {
  const { id } = await armCurrent(server, { scenario: "baseline" });
  const page = await open("/scenarios?id=errors.http_status_sequence");
  await button(page, "Add to statusCodes").click();
  const third = field(page, "statusCodes 3");
  await third.fill("42");
  await button(page, "Save and arm").click();
  await expectText(await notesOf(third), /Got 42\. Give at least 200/);
  expect(await third.getAttribute("aria-invalid")).toBe("true");
  expect((await current()).id).toBe(id);

  await third.fill("429");
  await button(page, "Remove statusCodes 2").click();
  await button(page, "Save and arm").click();
  await expect.poll(async () => (await current()).params.statusCodes).toEqual([503, 429]);

  await choose(page, "catalog.mutation");
  await field(page, "action").selectOption("rename");
  await expectText(await notesOf(field(page, "newName")), /Missing/);
  await expectAccessible(page);

  await choose(page, "errors.http_status_per_method");
  await button(page, "Add to rules").click();
  await field(page, "Name of rules 2").fill("tools/call");
  await expectText(await notesOf(field(page, "rules 2")), /twice/);
  await field(page, "Name of rules 2").fill("ping");
  await field(page, "rules 2").fill("500");
  await button(page, "Save and arm").click();
  await expect
    .poll(async () => (await current()).params.rules)
    .toEqual({ "tools/call": 401, ping: 500 });
});

browserTest("a save says when the client must reconnect", async () => {
  await armCurrent(server, { scenario: "baseline" });
  const page = await open("/scenarios");
  for (const [id, advice] of [
    ["errors.tool_error", /meets it on its next request/],
    ["timeout.init_hang", /Reconnect your client: .*while a client connects/],
    ["compat.sdk_v2", /Reconnect your client: what the server lists/],
    ["version.modern_only", /Reconnect your client: .*revisions/],
    ["oauth.healthy", /Reconnect your client: .*OAuth/],
  ]) {
    await choose(page, id);
    await button(page, "Save and arm").click();
    await expectText(barOf(page), advice);
  }

  await goTo(page, "Connect");
  await page.getByText("OAuth needs the Authorization header").waitFor();
  await expectAccessible(page);
  expect(JSON.parse(await copied(page, "the config")).mcpServers.misfire).toEqual({
    type: "http",
    url: (await current()).url,
  });
});

browserTest(
  "the advice to reconnect outlives a restart, and a run's own tools a new value",
  async () => {
    await armCurrent(server, { scenario: "baseline" });
    const page = await open("/scenarios?id=errors.tool_error");
    await armFromOutside(server, page, { scenario: "errors.tool_error", tools: [{ name: "own" }] });
    await expectText(barOf(page), /Reconnect your client/);
    const { id } = await current();
    await button(barOf(page), "Restart").click();
    await expect.poll(async () => (await current()).id).not.toBe(id);

    await field(page, "errorMessage").fill("Changed");
    await button(page, "Save and arm").click();
    await expectText(barOf(page), /errorMessage=Changed.*Reconnect your client/s);
    expect((await current()).script.server.tools).toMatchObject([{ name: "own" }]);
  },
);

browserTest("a run is tried, ended, and restarted with the tools it had", async () => {
  const first = await armCurrent(server, {
    scenario: "session.healthy",
    tools: [{ name: "créer commande" }],
  });
  const page = await open("/");
  await button(barOf(page), "Try it").click();
  await expectText(barOf(page), /sent tools\/call and got HTTP 200\..*"invocation\\":1/s);
  await expectText(rowsOf(page).first(), /créer commande/);

  await button(page, "End").click();
  await expectText(barOf(page), /^Ended/);
  expect((await current()).endedAt).not.toBeNull();

  await button(page, "Restart").click();
  await expectText(barOf(page), /^Armed.*session ended/);
  expect(await current()).toMatchObject({
    scenario: first.scenario,
    script: first.script,
    facts: { calls: 0 },
  });
});

browserTest("a scenario is customised, checked, saved and deleted", async () => {
  const page = await open("/scenarios?id=http.html_error");
  await field(page, "status").fill("504");
  await button(page, "Customise").click();
  await expectText(page.locator("h2:focus"), /^Customise/);
  const editor = field(page, "Script");
  const script = await editor.inputValue();
  expect(JSON.parse(script).rules[0].do[0].status).toBe(504);

  await editor.fill("{");
  await expectText(page.getByRole("alert"), /not JSON/);
  await editor.fill(script.replace('"reply"', '"replu"'));
  await expectText(page.getByRole("alert"), /rules\.0\.do\.0\.effect .*Did you mean "reply"/);
  await page.getByText("The effects, with an example of each").click();
  await expectAccessible(page);

  const examples = await page.locator(".crib code").allTextContents();
  await editor.fill(`{"rules": [{"when": {}, "do": [${examples}]}]}`);
  await page.getByText("This can be armed, but it will not do all that it says.").waitFor();
  await editor.fill(script);
  await page.getByText("The script is valid.").waitFor();

  await editor.fill(script.replace("504", "418"));
  await button(page, "Cancel").click();
  await button(page, "Customise").click();
  expect(await editor.inputValue()).toBe(script);
  await editor.fill(script.replace("504", "418"));
  await field(page, "Name").fill("tea pot");
  await button(page, "Save and arm").click();
  await expectText(await notesOf(field(page, "Name")), /up to 64 letters/);
  await field(page, "Name").fill("teapot");
  await button(page, "Save and arm").click();
  await page.getByRole("heading", { name: "teapot" }).waitFor();
  expect(await current()).toMatchObject({
    scenario: "custom.teapot",
    script: { rules: [{ do: [{ status: 418 }] }] },
  });

  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByRole("heading", { name: "The current run's script" }).waitFor();
  expect(await (await server.fetch("/api/scripts")).json()).toEqual({ scripts: [] });
});

browserTest("the editor and the form show warnings, and a number keeps its digits", async () => {
  const page = await open("/scenarios?id=errors.tool_error");
  const warning = page.getByRole("status").filter({ hasText: "will not do all that it says" });
  await field(page, "tool").fill("<b>run_configured</b>");
  await expectText(warning, /rules\.0\.when\.name .*"<b>run_configured<\/b>"\. Did you mean/);
  await expectAccessible(page);

  await page.locator("a[href$='id=new']").click();
  const edit = '{"effect": "edit", "set": {"/result/id": 9007199254740993}}';
  await field(page, "Script").fill(
    `{"rules": [{"when": {"method": "tool/call"}, "do": [${edit}]}]}`,
  );
  await expectText(warning, /rules\.0\.when\.method .*Did you mean "tools\/call"/);
  await field(page, "Name").fill("digits");
  await button(page, "Save and arm").click();
  await page.getByRole("heading", { name: "digits" }).waitFor();
  expect(await field(page, "Script").inputValue()).toContain("9007199254740993");

  // With the saved script gone, a restart has only the page's own copy to send.
  await server.fetch("/api/scripts/digits", { method: "DELETE" });
  await button(barOf(page), "Restart").click();
  await expect.poll(async () => (await current()).scenario).toBe("custom");
  expect(await (await server.fetch("/api/scenario")).text()).toContain(":9007199254740993}");
});

browserTest("an unsaved script outlives a look at another view", async () => {
  const page = await open("/scenarios?id=new");
  await field(page, "Script").fill('{ "rules": [');
  await goTo(page, "Messages");
  await page.goBack();
  expect(await field(page, "Script").inputValue()).toBe('{ "rules": [');
});

browserTest("the curl command and the TypeScript client run as they are copied", async () => {
  const execute = promisify(execFile);
  const cwd = join(import.meta.dirname, "../..");
  await armCurrent(server, { scenario: "errors.tool_error" });
  const page = await open("/");
  async function snippet(name) {
    await page.getByRole("tab", { name }).click();
    return copied(page, "the config");
  }
  async function runClient() {
    const flags = ["--input-type=module-typescript", "-e", await snippet("TypeScript")];
    return (await execute(process.execPath, flags, { cwd })).stdout;
  }

  for (const arming of [
    { scenario: "baseline", tools: [{ name: `it's "$HOME" é` }] },
    { scenario: "session.healthy" },
  ]) {
    await armFromOutside(server, page, arming);
    const curl = await execute("sh", ["-c", await snippet("curl")]);
    expect(curl.stdout).toContain('\\"invocation\\":1');
    expect(await runClient()).toMatch(/Result: .*\\"invocation\\":2/);
  }

  await armFromOutside(server, page, { scenario: "oauth.healthy" });
  expect(await runClient()).toMatch(/Result: .*\\"invocation\\":1/);
  expect((await current()).facts.authorizations).toBe(1);
});

browserTest("the tabs show the resources and prompts that a run really lists", async () => {
  const peer = (await server.arm("baseline")).peer();
  const page = await open("/scenarios");
  await page.getByRole("tab", { name: "Scenarios" }).focus();
  for (const facet of ["resources", "prompts"]) {
    await page.keyboard.press("ArrowRight");
    const listed = (await peer.request(`${facet}/list`)).json.result[facet];
    await expect
      .poll(() => page.locator(".fixture h2").allTextContents())
      .toEqual(listed.map(({ name }) => name));
  }
  await expectAccessible(page);
});

browserTest("a copy that takes no feedback has no box for it", async () => {
  const page = await open("/account");
  await page.getByText(/on Misfire \d/).waitFor();
  expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual([
    "Credentials",
    "Your data",
  ]);
});
