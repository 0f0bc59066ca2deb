import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readChecks } from "../../cli/check/config.ts";
import { InputFile } from "../../cli/files/input-file.ts";
import { user } from "./support/command.js";

const SAMPLE = `client:
  command: [node, café.js, "{url}"]
checks:
  - scenario: errors.tool_error
    timeout: 2.5
    repeat: 20
    bar: { passRate: 0.95, p99Ms: 800 }
    expected: tool_error
`;

function read(content) {
  const me = user();
  return readChecks(new InputFile(me.path(me.write("checks.yaml", content)))).checks;
}

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["plain YAML", SAMPLE],
  ["with a byte order mark and CRLF", `\ufeff${SAMPLE.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", utf16(SAMPLE)],
  ["as big-endian UTF-16", utf16(SAMPLE).swap16()],
  ["with quoted numbers", SAMPLE.replace(/: ([\d.]+)/g, ': "$1"')],
  ["with a percentage", SAMPLE.replace("0.95", "95%")],
  ["with {url} unquoted", SAMPLE.replace('"{url}"', "{url}")],
  ["with markers and comments", `---\n# Ours\n${SAMPLE}...\n`],
  ["as JSON, indented with tabs", JSON.stringify(parse(SAMPLE), null, "\t")],
])("a file is read the same %s", (_, content) => {
  expect(read(content)).toMatchObject([
    {
      client: { command: ["node", "café.js", "{url}"] },
      scenario: "errors.tool_error",
      timeout: 2.5,
      repeat: 20,
      bar: { passRate: 0.95, p99Ms: 800 },
      expected: { outcome: "tool_error" },
    },
  ]);
});

test("the words of a command stay as they were typed, and a tool's arguments keep their types", () => {
  const tool = 'tool: { name: add, arguments: { a: 1, b: "2" } }';
  const [check] = read(
    `server: { command: [python, 3.10, true, 007] }\n${tool}\nexpected: success`,
  );
  expect(check.server.command).toEqual(["python", "3.10", "true", "007"]);
  expect(check.tool.arguments).toEqual({ a: 1, b: "2" });
});

test("inside quotes and blocks, fences and comments are text", () => {
  const code = "tool:\n  name: run\n  arguments:\n    code: |\n      // Ours\n      \u00a0x\n";
  const [check] = read(`server: { command: [node] }\n${code}expected: success`);
  expect(check.tool.arguments.code).toBe("// Ours\n\u00a0x\n");
});

test("a key at the top may hold anchors, and one anchor may serve hundreds of checks", () => {
  const top =
    "common:\n  base: &base { server: { command: [node] }, expected: success }\ndescription: Ours\n";
  const checks = "  - { <<: *base, tool: { name: a }, description: One }\n".repeat(300);
  expect(read(`${top}checks:\n${checks}`)).toHaveLength(300);
  expect(read(`${top}<<: *base\ntool: { name: a }`)).toMatchObject([{ description: "Ours" }]);
  expect(() => read(`common: 1\n${SAMPLE}`)).toThrow("line 1: common: Unknown key.");
});

test("aliases that multiply without end are refused", () => {
  const level = (n) => `a${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`)}]\n`;
  const levels = Array.from({ length: 9 }, (_, n) => level(n)).join("");
  expect(() => read(`a0: &a0 [x]\n${levels}${SAMPLE}`)).toThrow("Check its anchors and aliases");
});

describe("a message gives the line and the cause", () => {
  const server = "server: { command: [node, server.js] }\n";

  test.each([
    ["an empty file", "# Nothing\n", /line 1: The file is empty/],
    ["a tab", SAMPLE.replace("    repeat", "\trepeat"), /line 6: Tabs are not allowed/],
    ["a Markdown fence", `\`\`\`yaml\n${SAMPLE}\`\`\``, /line 1: This line is a Markdown fence/],
    ["a comment in JSON", '{\n  // Ours\n  "checks": []\n}', /line 2: This is no comment/],
    ["a no-break space", SAMPLE.replace(" 20", "\u00a020"), /line 6: There is a no-break space/],
    ["a key given twice", `${SAMPLE}    repeat: 2\n`, /line 9: .*unique/],
    ["two documents", `${SAMPLE}---\n${SAMPLE}`, /line 9: A second document starts here/],
    ["Latin-1", Buffer.from(SAMPLE, "latin1"), /line 2: This is not UTF-8 text/],
    ["a misspelt key", SAMPLE.replace("repeat", "repaet"), /line 6: .*Did you mean "repeat"/],
    [
      "a unit",
      SAMPLE.replace("2.5", "2.5s"),
      /line 5: checks\[0\]\.timeout: Got "2\.5s"\. Give sec/,
    ],
    ["a share of 95", SAMPLE.replace("0.95", "95"), /line 7: .*passRate: Got 95\. .*"95%"/],
    ["a command in one word", SAMPLE.replace(/\[node.*/, "node a.js"), /line 2: .*list of words/],
    ["no checks", `${server}checks: []`, /line 2: checks: .*must not be empty/],
    ["no client", "scenario: baseline\nexpected: success", /line 1: client: Missing/],
    ["an unknown outcome", `${server}tool: { name: a }\nexpected: ok`, /line 3: .*one of success/],
    ["a status on stdio", `${server}expected_http_status: 401`, /line 2: .*has no HTTP status/],
  ])("for %s", (_, content, message) => {
    expect(() => read(content)).toThrow(message);
  });
});
