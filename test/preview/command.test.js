// Every preview here has a PATH of its own, so that it starts no agent that the machine has.
import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PNG } from "../../catalog/rich-content.ts";
import { user } from "../cli/support/command.js";
import { unwrapped } from "../cli/support/sweep.js";

const fixture = (name) => join(import.meta.dirname, "fixtures", name);
const takes = (properties) => ({ type: "object", properties });
const LONG = Array.from({ length: 40 }, (_, index) => `Fact ${index}.`).join(" ");
const tool = (name, description, properties = {}) => ({
  name,
  description,
  inputSchema: takes(properties),
});
const SHOP = {
  instructions: "Always look an order up before you change it.\nNever guess an id.",
  tools: [
    tool("orders", LONG, { limit: { type: "integer", maximum: 50 } }),
    tool("orders.tag", "Tags <b>orders</b>.\u001b[2J", { tags: { type: "array" } }),
    tool("write_file", "Saves an invoice in the shop.", { path: { type: "string" } }),
    tool("search_tools", "Finds hammers and saws.", { query: { type: "string" } }),
  ],
  result: {
    content: [
      { type: "text", text: "One order." },
      { type: "image", mimeType: "image/png", data: PNG },
    ],
  },
};

function author() {
  const me = user();
  mkdirSync(me.path("bin"));
  for (const name of ["sh", "ps"]) symlinkSync(`/bin/${name}`, me.path("bin", name));
  const recipe = (name, settings, more) =>
    me.write(`${name}.json`, {
      name,
      program: process.execPath,
      args: [fixture("agent.js")],
      files: { "settings.json": { url: "{url}", model: "{model}", ...settings } },
      ...more,
    });
  async function preview(flags, shop = SHOP) {
    const server = `"${process.execPath}" "${fixture("server.js")}" ${me.write("shop.json", shop)}`;
    const words = ["preview", "--server", server, "--json", "out.json", ...flags];
    const done = await me.run(words, { env: { PATH: me.path("bin") } });
    return { ...done, ...(existsSync(me.path("out.json")) && me.readJson("out.json")) };
  }
  const calls = () => (existsSync(me.path("calls.txt")) ? me.read("calls.txt") : "");
  return { ...me, recipe, preview, calls };
}

const casesByCause = ({ findings }) =>
  Object.fromEntries(findings.map(({ cause, cases }) => [cause, cases]));

test("it shows what each agent loses, in every form, and calls nothing", async () => {
  const me = author();
  const agents = [
    // Its own write_file must not be taken for the server's.
    me.recipe(
      "Lossy",
      { design: "lossy", prefix: "", hides: ["write_file"], callsByItself: true },
      { server: "" },
    ),
    me.recipe("Searching", { design: "searching", url: undefined, command: "{command}" }),
    me.recipe(
      "Coding",
      { design: "coding", hides: ["write_file"] },
      { unapproved: ["write_file"] },
    ),
  ];
  const done = await me.preview([
    ...agents.flatMap((file) => ["--agent", file]),
    ...["--html", "out.html", "--markdown", "out.md", "--fail-on", "high"],
  ]);
  expect([done.code, me.calls()]).toEqual([1, ""]);

  const [lossy, searching, coding] = done.agents;
  expect(lossy.tools[0]).toEqual({
    name: "orders",
    offeredAs: "orders",
    description: `${LONG.slice(0, 80)}…`,
    inputSchema: takes({ limit: { type: "integer" } }),
    changes: [
      { kind: "cut", path: "/description" },
      { kind: "removed", path: "/inputSchema/properties/limit/maximum" },
    ],
  });
  expect(lossy.tools.map(({ offeredAs }) => offeredAs)).toEqual([
    "orders",
    "orders_tag",
    null,
    "search_tools",
  ]);
  expect(lossy.result).toBeUndefined();
  expect(searching).toMatchObject({ reachedBy: "search", instructions: SHOP.instructions });
  expect(searching.tools.flatMap(({ changes }) => changes)).toEqual([
    { kind: "renamed", path: "/name" },
  ]);
  expect(coding).toMatchObject({ reachedBy: "code" });
  // Its program is Node, whose version is not the agent's.
  expect(coding.version).toBeNull();
  expect(coding.tools[0].inputSchema).toEqual(takes({ limit: { type: "number" } }));

  expect(casesByCause(done)).toEqual({
    tool_not_offered: ["Lossy: write_file"],
    refused_array_without_items: ["Lossy: orders.tag"],
    description_lost: ["Lossy: orders"],
    instructions_dropped: ["Lossy", "Coding"],
    limit_lost: ["Lossy: orders", "Coding: orders"],
    tool_renamed: ["Lossy: orders.tag", "Searching: orders.tag", "Coding: orders.tag"],
    tool_not_approved: ["Coding: write_file"],
  });
  expect(done.findings.map(({ severity }) => severity).join(" ")).toBe(
    "high high medium medium low low low",
  );
  expect(done.findings.at(-1).why).toContain("comes from the recipe");
  expect(done.findings[0].rerun).toMatch(/preview --server .* --agent Lossy.json$/);

  expect(done.stdout).toMatch(
    /^Tool +Bytes +Tokens +Lossy +Searching +Coding\norders +\d+ +\d+ +cut +same +reduced\n/,
  );
  expect(unwrapped(done.stdout)).toContain("cut the description to 80 of 349 characters");
  expect(unwrapped(done.stdout)).toContain("cannot run Cursor, ChatGPT");
  expect(me.read("out.md")).toMatch(/\| write_file \| \d+ \| \d+ \| missing \| same \| missing \|/);
  const html = me.read("out.html");
  expect(html).toMatch(/<del>[^<]*Fact 39\.<\/del>/);
  expect(html).toContain("Tags &#60;b&#62;");
  expect(done.stdout + html).not.toContain("\u001b[2J");
  const links = [...html.matchAll(/href="#([^"]+)"/g)].map(([, id]) => decodeURIComponent(id));
  expect(links.filter((id) => !html.includes(`id="${id}"`))).toEqual([]);
});

test("with --tool each agent calls it once, and the result is shown as the model is told it", async () => {
  const me = author();
  const agents = ["lossy", "searching", "coding"].flatMap((design) => [
    "--agent",
    me.recipe(design, { design }),
  ]);
  const done = await me.preview([...agents, "--tool", "orders", "--arg", "limit=3"]);
  expect([done.code, me.calls()]).toEqual([0, 'orders {"limit":3}\n'.repeat(3)]);
  expect(done.agents[1]).toMatchObject({
    result: { told: "One order." },
    serverResult: SHOP.result,
  });
  expect(done.agents[2].result.told).toContain("One order.");
  // In code mode it is our own script that prints the result.
  expect(casesByCause(done)).toMatchObject({
    base64_as_text: ["lossy: the result of orders"],
    result_block_dropped: ["searching: the result of orders"],
  });
  expect(unwrapped(done.stdout)).toContain("The model was told: One order.");
});

test("a tool that is dropped in silence gets a likely cause from its schema", async () => {
  const me = author();
  const agent = me.recipe("Picky", { design: "lossy", hides: ["plan"] });
  const due = { type: "array", items: [{ type: "number" }, { type: "number" }] };
  const tools = [tool("plan", "Plans.", { due }), tool("ping", "Pings.")];
  const { findings } = await me.preview(["--agent", agent], { tools });
  expect(findings[0].evidence).toMatch(/does not offer plan, perhaps because .*properties\/due/);
});

test("with no agent it gives the sizes and the rules, and says how to install one", async () => {
  const done = await author().preview(["--fail-on", "medium"]);
  expect(done).toMatchObject({ code: 1, agents: [] });
  const bytes = JSON.stringify(SHOP.tools[0]).length;
  expect(done.server.size.tools[0]).toEqual({
    name: "orders",
    bytes,
    tokens: Math.ceil(bytes / 4),
  });
  expect(casesByCause(done)).toEqual({
    refused_name_characters: ["As listed: orders.tag"],
    refused_array_without_items: ["As listed: orders.tag"],
  });
  expect(done.stdout).toContain("2 medium findings, with no agent run");
  expect(unwrapped(done.stdout)).toMatch(/npm install --global.*not tested against the APIs/s);
});

test("a baseline fails on a known defect in a new tool, and on an agent that has gone", async () => {
  const me = author();
  // These stand for two built-in agents, whose recipes give them their URLs in other ways.
  const install = (name, url, model) => {
    const settings = `{ url: ${url}, model: ${model}, design: "lossy" }`;
    const script = `#!${process.execPath}
      const { readFileSync, writeFileSync } = require("node:fs"), { HOME, ...env } = process.env;
      const servers = (file) => JSON.parse(readFileSync(HOME + file)).mcpServers.misfire;
      if (process.argv.includes("--version")) process.exit(console.log("1.2.3"));
      writeFileSync(HOME + "/settings.json", JSON.stringify(${settings}));
      import(${JSON.stringify(fixture("agent.js"))});`;
    chmodSync(me.path(me.write(`bin/${name}`, script)), 0o755);
  };
  install("claude", 'servers("/mcp.json").url', "env.ANTHROPIC_BASE_URL");
  install("gemini", 'servers("/.gemini/settings.json").url', "env.GOOGLE_GEMINI_BASE_URL");
  const written = await me.preview(["--baseline", "base.json", "--update-baseline"]);
  expect(written).toMatchObject({
    code: 0,
    agents: [{ name: "Claude Code", version: "1.2.3" }, { name: "Gemini CLI" }],
  });
  expect(await me.preview(["--baseline", "base.json", "--agent", "gemini"])).toMatchObject({
    code: 0,
    failing: [],
  });

  const grown = {
    ...SHOP,
    tools: [...SHOP.tools, tool("refunds", `Refunds. ${LONG}`), tool("ping", "Pings.")],
  };
  const done = await me.preview(["--baseline", "base.json", "--fail-on", "medium"], grown);
  expect(done).toMatchObject({ code: 1, failing: ["Claude Code: refunds", "Gemini CLI: refunds"] });

  const before = me.read("base.json");
  for (const [agent, names] of [
    ["gemini", "Gemini CLI"],
    ["claude", "Claude Code, Gemini CLI"],
  ]) {
    chmodSync(me.path("bin", agent), 0o644);
    for (const more of [[], ["--update-baseline"]])
      expect(await me.preview(["--baseline", "base.json", ...more])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`not found on PATH: ${names}. Install them`),
      });
  }
  expect(me.read("base.json")).toBe(before);
});

test("an agent that does not run or cannot be read is no pass, and the others are still shown", async () => {
  const me = author();
  const agents = ["broken", "prompting", "searching"].flatMap((design) => [
    "--agent",
    me.recipe(design, { design }),
  ]);
  const done = await me.preview(agents);
  expect(done).toMatchObject({ code: 2, agents: [{ name: "searching" }] });
  expect(done.stderr).toMatch(
    /broken could not be previewed.*\n {2}\| .*unknown option --headless/s,
  );
  expect(done.stdout).toContain("and 2 agents could not be previewed");
  expect(done.stderr).toMatch(/prompting could not be previewed.*a form that Misfire cannot read/);
});

test.each([
  [["--agent", "codex"], /Install Codex, or put its program on PATH/],
  [["--arg", "a=1"], /Name the tool with --tool/],
  [["--tool", "order"], /no tool "order". Did you mean "orders"/],
])("preview %j says what is wrong", async (flags, message) => {
  expect(await author().preview(flags)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
