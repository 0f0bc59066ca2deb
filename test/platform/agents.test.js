// How an agent is kept from what is the user's. No test here looks for a real agent.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, sep } from "node:path";
import { fixture, test, WINDOWS } from "./support.js";

/** Sweeps a program that only notes how it was started, and gives those notes. */
async function launch(me, env, { program = process.execPath, args = [fixture("note.js")] } = {}) {
  const recipe = me.write("recipe.json", {
    name: "Noter",
    program,
    args: [...args, me.path("notes.json"), "{url}", "{model}"],
    files: { ".noter/settings.json": {} },
  });
  const { output } = await me.sweep(["--only", "baseline", "--agent", recipe], { env }).done;
  assert.ok(existsSync(me.path("notes.json")), output);
  return me.readJson("notes.json");
}

async function assertRunsElsewhere(me, env) {
  const { folder, env: given } = await launch(me, env);
  for (const path of [folder, given.HOME, given.TEMP]) {
    assert.ok(!path.startsWith(me.path() + sep), path);
    assert.ok(!existsSync(path));
  }
}

test("an agent does not run in a temporary folder that is in the user's home", (me) =>
  assertRunsElsewhere(me, { HOME: me.path(), USERPROFILE: me.path() }));

test(
  "an agent does not follow a link into the user's home",
  (me) => {
    me.write("home/tmp/.keep", "");
    symlinkSync(me.path("home/tmp"), me.path("link"));
    return assertRunsElsewhere(me, { HOME: me.path("home"), TMPDIR: me.path("link") });
  },
  { skip: WINDOWS },
);

for (const name of [".env", ".git/HEAD", "opencode.json", "CLAUDE.md", ".noter/settings.json"]) {
  test(`an agent does not run below ${name}`, (me) => {
    me.write(name, "");
    return assertRunsElsewhere(me);
  });
}

test(
  "where every temporary folder has settings above it, the agent is not started",
  async (me) => {
    const name = `.noter-${randomUUID()}`;
    const planted = [me.path(name), `/tmp/${name}`, `/var/tmp/${name}`];
    const files = { [`${name}/settings.json`]: "{url} {model}" };
    const recipe = me.write("recipe.json", { name: "Noter", program: "./absent", files });
    try {
      for (const folder of planted) mkdirSync(folder);
      const { code, output } = await me.sweep(["--agent", recipe]).done;
      assert.equal(code, 2);
      assert.match(
        output.replace(/\s+/g, " "),
        /no temporary folder .* it would find .* Set TMPDIR/,
      );
    } finally {
      for (const folder of planted) rmSync(folder, { recursive: true, force: true });
    }
  },
  { skip: WINDOWS },
);

test("an agent has no key, proxy or keyring of the user's", async (me) => {
  const theirs = ["OPENAI_API_KEY", "HTTPS_PROXY", "NO_PROXY", "DBUS_SESSION_BUS_ADDRESS"];
  const { env } = await launch(me, Object.fromEntries(theirs.map((name) => [name, "theirs"])));
  assert.ok(!Object.values(env).includes("theirs"));
  assert.equal(env.NO_PROXY, "127.0.0.1,localhost,::1,*");
  assert.equal(env.DBUS_SESSION_BUS_ADDRESS, "unix:path=/dev/null");
});

test(
  "an agent and its Node start without the shims that need the user's home",
  async (me) => {
    const installs = me.path(".asdf/installs");
    me.write("bin/asdf", '#!/bin/sh\n[ "$1" = which ] && echo "$HOME/.asdf/installs/$2/$2"\n');
    for (const name of ["node", "noter"])
      me.write(`.asdf/shims/${name}`, `#!/bin/sh\nexec asdf exec "${name}" "$@"\n`);
    const script = `#!/usr/bin/env node\nimport(${JSON.stringify(fixture("note.js"))});\n`;
    me.write(".asdf/installs/noter/noter", script);
    mkdirSync(`${installs}/node`);
    symlinkSync(process.execPath, `${installs}/node/node`);

    const PATH = [me.path(".asdf/shims"), me.path("bin"), "/usr/bin", "/bin"].join(delimiter);
    const { env } = await launch(me, { HOME: me.path(), PATH }, { program: "noter", args: [] });
    assert.deepEqual(env.PATH.split(delimiter).slice(0, 3), [
      `${installs}/noter`,
      `${installs}/node`,
      me.path("bin"),
    ]);
  },
  { skip: WINDOWS },
);

test("a command that is only an agent's name is refused, with the right command", async (me) => {
  // If the refusal ever fails, no real agent is on this PATH.
  const PATH = me.path("bin");
  const absent = me.path("bin/claude.cmd");
  for (const [args, env, remedy] of [
    [["codex"], {}, /sweep --agent codex$/m],
    [["--", "gemini"], {}, /sweep --agent gemini$/m],
    [["--command", "qwen"], {}, /sweep --agent qwen$/m],
    [[absent], {}, /sweep --agent claude --agent-bin .*claude\.cmd/],
    // What npm makes of "sweep --agent codex --only baseline" once PowerShell has dropped the --.
    [["codex", "baseline"], { npm_config_agent: "true" }, /sweep --agent codex$/m],
  ]) {
    const { code, output } = await me.sweep(args, { env: { PATH, ...env } }).done;
    assert.equal(code, 2);
    assert.match(output, /would run with your own settings and keys/);
    assert.match(output, remedy);
  }
});
