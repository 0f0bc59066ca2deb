// Follows each guide as a reader would: saves its files, makes its edits, and runs its commands.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { split } from "shlex";
import { expect, test } from "vitest";
import { ROOT, user } from "./support/command.js";

/** A project that has Misfire installed, and the packages of the examples. */
function project() {
  const me = user();
  mkdirSync(me.path("node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, me.path("node_modules/mcp-misfire"));
  symlinkSync(join(ROOT, "bin/misfire.js"), me.path("node_modules/.bin/misfire"));
  for (const name of ["@modelcontextprotocol", "openai"])
    symlinkSync(join(ROOT, "node_modules", name), me.path("node_modules", name));
  return me;
}

/** The code blocks of a page's numbered steps. */
const blocksOf = (page) =>
  readFileSync(join(ROOT, "docs", page), "utf8")
    .split(/^## /m)
    .filter((section) => /^\d\. /.test(section))
    .flatMap((section) => [...section.matchAll(/^```(\w+)\n(.*?)^```/gms)]);

test.each(["libraries.md", "applications.md", "servers.md", "gateways.md"])(
  "%s leads to a finding and its fix",
  async (page) => {
    const me = project();
    const files = [];
    const outputs = [];
    for (const [, language, text] of blocksOf(page)) {
      if (language === "sh") {
        const [program, ...words] = split(text.trim());
        expect(program).toBe("misfire");
        outputs.push(await me.run(words));
        expect(outputs.at(-1).code, outputs.at(-1).stderr).toBeLessThan(2);
      } else if (language === "console") expect(outputs.at(-1).stdout).toContain(text.trim());
      else if (language === "diff") {
        const [before, after] = text.split("\n").map((line) => line.slice(1));
        expect(me.read(files[0])).toContain(before);
        me.write(files[0], me.read(files[0]).replace(before, after));
      } else files.push(me.write(/^\S+ (\S+)/.exec(text)[1], text));
    }
    expect(outputs[0].stdout).toMatch(/^(HIGH|MEDIUM) /m);
    expect(outputs.at(-1).code).toBe(0);
  },
);

test("the GitHub Action writes the summary, and fails on a new finding only", async () => {
  const me = project();
  const args = "--only\r\nframing.sse:unknown_event,result.big_numbers\n--client\nreference\n";
  const run = (inputs) => {
    const given = { COMMAND: "sweep", ARGS: args, BASELINE: "", FAIL_ON: "low", ...inputs };
    const env = { ...process.env, ...given, GITHUB_STEP_SUMMARY: "summary.md" };
    const options = { cwd: me.path(), env };
    return promisify(execFile)("bash", [join(ROOT, "scripts/action.sh")], options).then(
      () => 0,
      ({ code }) => code,
    );
  };
  expect(await run()).toBe(1);
  expect(me.read("summary.md")).toContain("9007199254740993");
  expect(await run({ BASELINE: "a b.json", ARGS: `${args}--update-baseline` })).toBe(0);
  expect(await run({ BASELINE: "a b.json" })).toBe(0);

  expect(await run({ COMMAND: "check", ARGS: "--server\nnode -e 1 $(touch owned)" })).toBe(1);
  expect(me.read("summary.md")).toMatch(/# Misfire check\n\n {4}/);
  expect(existsSync(me.path("owned"))).toBe(false);
});
