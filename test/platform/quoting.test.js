// Both systems' rules for commands, on whichever system this runs.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { clientArguments, commandLine } from "../../cli/command-line.ts";
import { joinForWindows, splitWords } from "../../cli/process/words.ts";
import { fixture, ROOT, WINDOWS } from "./support.js";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "quoting-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test.each([
  [String.raw`node .\dist\server.js`, ["node", String.raw`.\dist\server.js`]],
  [
    String.raw`"C:\Program Files\x.exe" \\host\a\ b`,
    ["C:\\Program Files\\x.exe", "\\\\host\\a\\", "b"],
  ],
  [
    String.raw`node C:\O'Brien\a.js 'b c' --d='e f'`,
    ["node", "C:\\O'Brien\\a.js", "b c", "--d=e f"],
  ],
  [`x '{"a": 1}' ""`, ["x", '{"a": 1}', ""]],
])("on Windows, %s keeps its backslashes", (text, words) => {
  expect(splitWords(text, true)).toEqual(words);
});

test.each(['a "b', "a 'b"])("on Windows, the open quote of %s is an error", (text) => {
  expect(() => splitWords(text, true)).toThrow("not closed");
});

test("on Windows, joined words split into the same words", () => {
  const word = fc.string({ unit: fc.constantFrom(..."aé1 \t\n'\"\\$`%{}=#&") });
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitWords(joinForWindows(words), true)).toEqual(words);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("on Windows, a client is given with no -- and no bare braces", () => {
  expect(clientArguments(["node", "C:\\O'Brien\\my client.js", "{url}"], true)).toBe(
    `--command "node 'C:\\O'Brien\\my client.js' {url}"`,
  );
});

const hasPowerShell = !spawnSync("pwsh", ["-Version"]).error;

test.runIf(hasPowerShell)("PowerShell reads a quoted command as the words that were given", () => {
  const notes = join(scratch(), "notes.json");
  const words = [
    ...["--only", "a.b:c,d", "stream.*", "{url}", "@x", "a b", "it's", "it’s $HOME", "`n", "50%"],
    ...[
      "%PATH%",
      '{"a": "b c"}',
      "C:\\a b\\",
      "a;b",
      "a&b|c",
      "(a)",
      "#a",
      "-a.b",
      "",
      "1kb",
      "0x10",
    ],
  ];
  const line = `& ${commandLine([process.execPath, fixture("note.js"), notes, ...words], true)}`;
  spawnSync("pwsh", [
    "-NoProfile",
    "-EncodedCommand",
    btoa(Buffer.from(line, "utf16le").toString("latin1")),
  ]);
  expect(JSON.parse(readFileSync(notes, "utf8")).args).toEqual(words);
});

test.skipIf(WINDOWS)("a suggested command starts this copy, however it is installed", () => {
  const project = scratch();
  const copy = join(project, "node_modules/mcp-misfire");
  for (const part of ["bin", "dist/cli", "package.json"])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  const [local, global] = [join(project, "node_modules/.bin"), scratch()];
  mkdirSync(local);
  for (const folder of [local, global])
    symlinkSync(join(copy, "bin/misfire.js"), join(folder, "misfire"));
  symlinkSync(
    join(ROOT, "node_modules/@modelcontextprotocol"),
    join(project, "node_modules/@modelcontextprotocol"),
  );

  function suggested(cwd, folder, bin = join(copy, "bin/misfire.js")) {
    const env = { PATH: [folder, dirname(process.execPath)].join(delimiter) };
    const { stderr } = spawnSync(process.execPath, [bin, "sweep", "./absent/codex"], { cwd, env });
    return /run: (.*) sweep /.exec(stderr)?.[1];
  }
  // npm puts the project's programs on PATH for a script, but the user's shell does not have them.
  expect(suggested(project, local)).toBe("npx --no-install misfire");
  expect(suggested(project, global)).toBe("misfire");
  expect(suggested(ROOT, global, "bin/misfire.js")).toBe("node bin/misfire.js");
});
