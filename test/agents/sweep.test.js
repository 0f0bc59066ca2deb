// No test here may look for a real agent: each names its program by a path.
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS } from "../../cli/agents/agent.ts";
import { AGENT_NAMES } from "../../cli/agents/built-in.ts";
import { fill, WrittenRecipe } from "../../cli/recipes/recipe.ts";
import { user } from "../cli/support/command.js";
import { sweeper } from "../cli/support/sweep.js";
import { sharedAccount } from "../support/account.js";

const sweep = sweeper(sharedAccount());
const fixture = (name) => join(import.meta.dirname, "fixtures", name);

const recipe = (settings) => ({
  name: "Small",
  program: process.execPath,
  args: [fixture("agent.js")],
  files: {
    ".small/settings.json": { url: "{url}", model: "{model}", timeout: "{timeoutMs}", ...settings },
  },
});
const sweepAgent = (me, content, ...flags) =>
  sweep(["--agent", me.write("small.json", content), ...flags], [], me);

test("{model} sweeps a real agent loop, which is not blamed for a flag that its API lacks", async () => {
  const command = [process.execPath, fixture("openai-agents.js"), "{model}/v1"];
  const done = await sweep(["--only", "errors.tool_error,oauth.healthy"], command);
  expect(done).toMatchObject({ code: 0, agent: { api: "Responses", model: "any" }, findings: [] });
  const [toolError, oauth] = done.cases;
  expect(toolError).toMatchObject({ reached: true, facts: { calls: 3 } });
  expect(toolError.client.steps.find((step) => step.do === "call")).toMatchObject({
    outcome: "tool_error",
    told: expect.stringContaining("Tool-side failure"),
  });
  expect(oauth).toMatchObject({ status: "inapplicable", facts: { requests: 0 } });
});

test("an agent runs in a fresh home, with nothing of the user's, and leaves nothing", async () => {
  const me = user({ env: { ANTHROPIC_API_KEY: "the user's own", XDG_CONFIG_HOME: "/theirs" } });
  const content = recipe({ notes: me.path("notes.json"), flaw: "drops" });
  const done = await sweepAgent(me, content, "--only", "result.rich_content");

  expect(done.agent).toEqual({
    name: "Small",
    api: "Anthropic Messages",
    model: "small",
  });
  expect(done.findings).toMatchObject([
    {
      code: "lost_content",
      evidence: expect.stringContaining("The model was told “MISFIRE-TEXT"),
      rerun: expect.stringMatching(/--only result.rich_content .*--agent small.json$/),
    },
  ]);
  const { env, folder, files, settings } = me.readJson("notes.json");
  expect(Object.keys(env).filter((name) => /ANTHROPIC|XDG|MISFIRE/.test(name))).toEqual([]);
  expect(env.HOME.startsWith(me.path("tmp"))).toBe(true);
  expect([files, settings.timeout, existsSync(folder)]).toEqual([[], 3000, false]);
  expect(readdirSync(me.path("tmp"))).toEqual([]);
});

test.each([
  ["refuses", /did not send the call.*“Permission denied”. It printed:\n {2}\| Bye/],
  ["outdated", /exited 2, and never asked.*It printed:\n {2}\| error: unknown option --headless/],
])("an agent that %s stops the sweep at baseline", async (flaw, message) => {
  const me = user();
  symlinkSync(process.execPath, me.path("small-agent"));
  const content = { ...recipe({ flaw }), program: "./absent" };
  const done = await sweepAgent(me, content, "--agent-bin", "small-agent");
  expect(done).toMatchObject({
    code: 2,
    stopped: { cause: "control" },
    cases: [{ id: "baseline" }],
  });
  expect(done.stderr).toMatch(message);
});

test.each([
  [["--agent", "codex", "--agent-bin", "./absent"], /no such program. Install Codex, or give/],
  [["--agent", "codx"], /no agent and no file. Give one of codex, claude/],
  [["--agent-bin", "./absent"], /needs --agent/],
  [["--agent", "small.json", "--", "true"], /not both/],
  [[], /Give your client's command/],
])("sweep %j says what is wrong", async (flags, message) => {
  expect(await user().run("sweep", flags)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test.each([
  [
    recipe({ model: "https://api.example.com" }),
    /no \{model\}, so the agent would ask a real model/,
  ],
  [recipe({ url: "{ulr}" }), /\{ulr\} is not a placeholder/],
  [{ ...recipe(), files: { "a/../../.profile": "{url} {model}" } }, /outside the agent's home/],
  [{ ...recipe(), evn: {} }, /evn/],
])("a recipe that cannot be right is refused: %#", (content, message) => {
  const me = user();
  const file = me.path(me.write("small.json", content));
  expect(() => new WrittenRecipe(AGENTS, file).on("http")).toThrow(message);
});

test.each(AGENT_NAMES)("the recipe %s is given the server, the model and the timeout", (name) => {
  const values = {
    url: "URL",
    model: "MODEL",
    prompt: "PROMPT",
    home: "",
    cache: "",
    timeoutMs: 77000,
    timeoutSeconds: 77,
  };
  const text = JSON.stringify(fill(new WrittenRecipe(AGENTS, name).on("http"), values));
  for (const part of [/\bURL\b/, /\bMODEL\b/, /"PROMPT"/, /77/]) expect(text).toMatch(part);
  expect(text).not.toMatch(/\{\w+\}/);
});

test("an agent that exits 13 is quoted by the line that says why", async () => {
  const flags = ["--only", "errors.tool_error", "--skip", "baseline"];
  const { cases, findings } = await sweepAgent(user(), recipe({ flaw: "unsettled" }), ...flags);
  const useful = expect.stringContaining("Detected unsettled top-level await");
  expect(cases[0].client).toMatchObject({ exit: 13, stderr: useful });
  expect(findings).toMatchObject([{ code: "crash", evidence: useful }]);
});

test("an agent that dies of a call's error has crashed, and needs no more turns", async () => {
  const only = ["--only", "errors.jsonrpc_error"];
  const { findings, stdout } = await sweepAgent(user(), recipe({ flaw: "throws" }), ...only);
  expect(findings).toMatchObject([
    { code: "crash", evidence: expect.stringContaining("McpError") },
  ]);
  expect(stdout).not.toContain("turns");
});

test('an agent that goes on after "Done." is judged, and needs no longer --timeout', async () => {
  const only = ["--only", "errors.tool_error"];
  const { cases, stdout, stderr } = await sweepAgent(user(), recipe({ flaw: "endless" }), ...only);
  expect(cases).toMatchObject([{ status: "clean" }]);
  expect(stdout + stderr).not.toContain("--timeout");
});
