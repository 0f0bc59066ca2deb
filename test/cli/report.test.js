import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { gapsOf } from "../../cli/report/words.ts";
import { browserTest, expectAccessible, PHONE, sharedBrowser } from "../browser/support.js";
import { sharedServer } from "../support/server.js";
import { ROOT, user } from "./support/command.js";
import { controlsIn, HOSTILE } from "./support/hostile.js";
import { CLIENT, client, driver, shell, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedServer();
const sweep = sweeper(server);
const open = sharedBrowser(server);
const FILES = ["--html", "r.html", "--markdown", "r.md", "--junit", "r.xml"];
/** An argument cannot hold a NUL. */
const SAID = `${HOSTILE.replace("\0", "")} | [x](https://a.example) @someone`;

async function sweepToFiles(flags, command) {
  const me = user();
  const done = await sweep([...flags, ...FILES], command, me);
  return { ...done, html: me.read("r.html"), markdown: me.read("r.md"), xml: me.read("r.xml") };
}

let shared;
/** One sweep of a driver that resends blindly, with a case of each result but "not judged". */
function broken() {
  const only = [
    "baseline",
    "errors.jsonrpc_error",
    "stream.ends_unanswered:abort",
    "http.rate_limited:seconds",
    "result.missing_result_type",
  ];
  shared ??= sweepToFiles(["--only", only.join()], driver("--resend", "--say", SAID));
  return shared;
}

async function show(html, options) {
  const prepare = (page) =>
    page.route("**/report", (route) => route.fulfill({ contentType: "text/html", body: html }));
  return open("/report", { signedIn: false, prepare, ...options });
}

test("findings come first, worst first, each with all that it takes to mend it", async () => {
  const { findings, stdout, stderr, markdown, xml, code } = await broken();
  const repeated = findings.find(({ code }) => code === "repeated_execution");
  expect(repeated).toMatchObject({ severity: "high", cases: ["stream.ends_unanswered:abort"] });
  const hasty = findings.find(({ code }) => code === "ignored_wait");
  expect(stdout).toMatch(/^\d findings: 1 high, .*^HIGH .*^MEDIUM /ms);
  expect(stdout.trimEnd().split("\n").at(-1)).toMatch(/^5 cases: \d failed, .* 1 does not apply$/);
  for (const text of [unwrapped(stdout), markdown.replaceAll("\\", "")]) {
    for (const part of ["title", "evidence", "why", "remedy", "spec", "repair"]) {
      expect(text).toContain(hasty[part]);
    }
  }
  expect(xml).toContain(`What to do: ${repeated.remedy.slice(0, 12)}`);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining("[1/5]")]);
});

test("every report says which published clients have a finding too", async () => {
  const flags = ["--only", "errors.malformed_payload:wrong_id"];
  const reports = await sweepToFiles(flags, [
    process.execPath,
    `${ROOT}/dist/clients/reference.js`,
  ]);
  const [{ knownIn }] = reports.findings;
  expect(knownIn).toContainEqual(
    expect.objectContaining({ name: "the official TypeScript SDK", version: "1.32.3" }),
  );
  for (const text of [unwrapped(reports.stdout), reports.markdown, reports.html]) {
    expect(text).toMatch(/The official TypeScript SDK 1\.32\.3.* do this too\./);
    expect(text).not.toContain("TypeScript SDK 2.");
    expect(text).toContain("no-answer.ts (an example in TypeScript)");
  }
});

test("the terminal's report fits 80 columns, but for what must be pasted whole", async () => {
  const { stdout } = await sweep(
    ["--only", "stream.ends_unanswered:abort"],
    client("--retry", "0"),
  );
  const wide = stdout.split("\n").filter((line) => line.length > 80);
  expect(wide.filter((line) => !/^ +(Basis|Rerun|See) /.test(line))).toEqual([]);
  expect(stdout).not.toContain("WHAT THE CLIENT DID");
});

test("a shell reads rerun as the words that were given, and it holds no token", async () => {
  const { token, link } = await server.api.me();
  const odd = ["it's $HOME `x` *", "", "a\nb", "{url}"];
  const secrets = [link, server.token, `Authorization: Bearer ${token}`, "--api-key", "sk-1"];
  const command = [...shell(`${CLIENT} --retry 0`), ...odd, ...secrets];
  const flags = ["--only", "stream.ends_unanswered:abort", "--timeout", "30", "--concurrency", "1"];
  const { findings } = await sweep(flags, command);
  const words = execFileSync("sh", ["-c", `printf '%s\\0' ${findings[0].rerun}`], {
    encoding: "utf8",
  });
  expect(words.split("\0").slice(0, -1)).toEqual([
    ...[
      "node",
      expect.stringMatching(/bin\/misfire\.js$/),
      "sweep",
      "--only",
      flags[1],
      "--url",
      server.url,
      "--timeout",
      "30",
      "--",
    ],
    ...command.slice(0, -secrets.length),
    ...["{url}", "<token>", "Authorization: Bearer <token>", "--api-key", "<token>"],
  ]);
});

test("a client's text stays text in every report, and its key and token stay out", async () => {
  const script = `printf %s "$OUT"; printf "%s $MCP_URL \${MCP_URL##*/} $TOKEN" "$SAID" >&2; exit 1`;
  const me = user({
    env: {
      OUT: JSON.stringify({ outcome: SAID }),
      SAID: SAID.replace("\n", ""),
      TOKEN: server.token,
    },
  });
  const { stdout, stderr, cases } = await sweep([...FILES, "--table"], shell(script), me);
  const [html, markdown, xml] = ["r.html", "r.md", "r.xml"].map(me.read);
  expect(cases[0].client).toMatchObject({
    outcome: SAID,
    stderr: expect.stringContaining(`@someone ${server.url}/mcp/<key> <key> <token>`),
  });
  expect(controlsIn(stdout + stderr + html + markdown + xml)).toEqual([]);
  expect(stdout + stderr + markdown).not.toMatch(/^PASS/m);
  expect(html + xml).not.toMatch(/<(script|img|link)|url\(|]]>/);
  expect(html).toContain("&#60;script&#62;alert(1)");
  expect(markdown).toContain("\\<script\\>alert(1)");
  expect(markdown).toContain("\\| \\[x\\](https\\://a.example) @&#8203;someone");
});

describe("in JUnit", () => {
  const verdicts = (xml) =>
    Object.fromEntries(
      [...xml.matchAll(/<testcase name="([^"]+)"[^>]*>(?:<(\w+) message="([^":]*))?/g)].map(
        ([, name, kind = "pass", message]) => [name, kind === "skipped" ? message : kind],
      ),
    );

  test("only a clean case passes", async () => {
    expect(verdicts((await broken()).xml)).toMatchObject({
      baseline: "pass",
      "stream.ends_unanswered:abort": "failure",
      "result.missing_result_type": "Does not apply",
    });
    const flags = ["--only", "result.rich_content,catalog.pagination:cursor_loop"];
    const silent = shell(`${CLIENT} --open > out`);
    expect(verdicts((await sweepToFiles(flags, silent)).xml)).toEqual({
      "result.rich_content": "Could not be judged",
      "catalog.pagination:cursor_loop": "Not reached",
    });
  });

  test("a finding below --fail-on neither fails nor passes, and a stop is an error", async () => {
    const flags = ["--only", "http.rate_limited:seconds", "--fail-on", "high"];
    const { xml, code } = await sweepToFiles(flags, client("--retry", "0"));
    expect([code, verdicts(xml)[flags[1]]]).toEqual([0, "Findings that do not fail the sweep"]);
    expect(verdicts((await sweepToFiles(flags, ["true"])).xml)).toMatchObject({
      [flags[1]]: "Not run",
      sweep: "error",
    });
  });
});

browserTest("the HTML filters, links a finding to its timeline, and is accessible", async () => {
  const { html } = await broken();
  const page = await show(html);
  const shown = (selector) => page.locator(`${selector}:visible`).allTextContents();
  const choose = (name) => page.locator("label", { hasText: name }).click();

  await choose("high");
  expect(await shown(".finding h3 .badge")).toEqual(["high"]);
  await page.getByLabel("Group").selectOption({ label: "http" });
  expect(await shown(".case > summary code")).toEqual(["http.rate_limited:seconds"]);
  await choose("Clean");
  expect(await shown(".case")).toEqual([]);

  await page.getByRole("link", { name: "stream.ends_unanswered:abort" }).click();
  expect((await shown(".timeline")).join()).toMatch(
    /Client: call.*#4 tools\/call.*fault frame, cut.*Retry of #4/s,
  );
  expect(await page.locator(".timeline samp").allTextContents()).toContainEqual(
    expect.stringContaining("<script>alert(1)</script>"),
  );
  await expectAccessible(page);

  const phone = await show(html.replaceAll("<details", "<details open"), PHONE);
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expectAccessible(phone);
});

test("a case that a finding kept from its fault is not also listed as not reached", () => {
  const gapsWith = (code) => {
    const [reason, findings] = ["It never called.", [{ code }]];
    const failed = { status: "findings", applicable: true, reached: false, unjudged: [] };
    const cases = [{ id: "a", ...failed, reason, findings }];
    return gapsOf({ cases, totals: { unreached: 0 } }).map(({ title }) => title);
  };
  expect(gapsWith("rejects_legal")).toEqual([]);
  expect(gapsWith("mistake")).toEqual(["Not reached (1, of which 1 also failed)"]);
});
