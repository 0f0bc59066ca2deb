// Real sweeps of clients whose defect is easy to miss, and of sound ones that are easy to blame.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { user } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";
import { bundled } from "../support/bundle.js";
import { CAREFUL, SPOILT, sweepOf } from "./support.js";

const server = sharedAccount();
const VOICE_NOTE = join(import.meta.dirname, "voice-note.yaml");
const STARVED = bundled("test/verdicts/starved.js");
const APPLICATION = [process.execPath, join(import.meta.dirname, "application.js")];

const planted = (defect, ...more) => [...SPOILT, "--plant", defect, ...more];
const sweep = (command, ...only) => sweepOf(server.api, command, { only });
const verdicts = ({ cases }) =>
  Object.fromEntries(
    cases.map(({ id, status, findings }) => [
      id,
      findings.map(({ code }) => code).join(" ") || status,
    ]),
  );

describe.concurrent("a defect that is plain is found", () => {
  test.for([
    ["reads-one-page", "catalog.pagination:none", "lost_tools", /offered 3 of its 10 tools/],
    ["fetches-400-pages", "catalog.pagination:cursor_loop", "loop", /sent tools\/list \d{3} times/],
    ["cannot-decompress", "framing.compressed:gzip", "rejects_legal", /Accept-Encoding had gzip/],
    ["waits-to-sign-in", "http.denied:bare_403", "hang", /HTTP 403/],
    ["hides-the-failure", "concurrency.calls:one_fails", "false_success", /HTTP 500/],
    ["reports-the-fallback", "errors.http_status_sequence", "vague_error", /its fallback/],
    ["reports-the-fallback", "version.unknown", "vague_error", /its fallback/],
    ["hides-the-status", "http.html_error", "vague_error", /45021.*lacks the status/],
    ["takes-any-response", "stream.stray_response", "lost_content", /a response with another id/],
    [
      "refuses-sound",
      "result.rich_content",
      "rejects_legal",
      /alone, it failed on an audio block\.$/,
    ],
  ])("%s in %s: %s", async ([defect, id, code, evidence], { expect }) => {
    const { cases } = await sweep(planted(defect, "legacy"), id);
    expect(cases).toMatchObject([
      { id, findings: [{ code, evidence: expect.stringMatching(evidence) }] },
    ]);
  });

  test("a loop does not hide that the client stays dead", async ({ expect }) => {
    const command = planted("retries-without-pause", "--without", "expired-session", "legacy");
    const { findings } = await sweep(command, "session.expired:not_found");
    expect(findings).toMatchObject([
      { code: "no_recovery", severity: "high", remedy: expect.stringMatching(/only after a 404/) },
      { code: "loop" },
    ]);
  });

  test("a crash in every close is found once, and fails no other case", async ({ expect }) => {
    const result = await sweep(planted("rejects-in-close"), "errors.tool_error");
    expect(verdicts(result)).toEqual({ baseline: "crash", "errors.tool_error": "clean" });
    expect(result.findings).toMatchObject([
      {
        evidence: expect.stringContaining("Left behind"),
        remedy: expect.stringMatching(/^While closing/),
      },
    ]);
  });

  test("so is a mistake in every request", async ({ expect }) => {
    const result = await sweep(planted("omits-version-header", "legacy"), "errors.tool_error");
    expect(verdicts(result)).toEqual({ baseline: "mistake", "errors.tool_error": "clean" });
  });

  test("two callbacks that are trusted for one reason are one finding", async ({ expect }) => {
    const ids = ["wrong_iss", "missing_iss"].map((kind) => `oauth.bad_callback:${kind}`);
    const { findings } = await sweep(planted("ignores-iss"), ...ids);
    expect(findings).toMatchObject([{ code: "unsafe", cases: ids }]);
  });

  test("a failure on CR names it", async ({ expect }) => {
    const { findings } = await sweep([...SPOILT, "--without", "line-ends"], "framing.sse:cr");
    expect(findings).toMatchObject([{ title: expect.stringMatching(/CR alone/) }]);
  });

  test.for([
    ["dies", "errors.jsonrpc_error", "crash", /exited with 1, and said “.*Error/],
    [
      "never-settles",
      "stream.ends_unanswered:clean",
      "crash",
      /exited with 13.*unsettled top-level await/,
    ],
    [
      "tells-content",
      "result.empty:structured_only",
      "lost_content",
      /left out the structured content/,
    ],
  ])("an application that %s in %s: %s", async ([flaw, id, code, evidence], { expect }) => {
    const { cases } = await sweep([...APPLICATION, "{url}", "{model}", flaw], id);
    expect(cases).toMatchObject([
      { findings: [{ code, evidence: expect.stringMatching(evidence) }] },
    ]);
  });
});

describe.concurrent("what was not shown is not called clean", () => {
  test("calls that are sent one at a time never come out of order", async ({ expect }) => {
    const result = await sweep(planted("one-call-at-a-time"), "concurrency.calls:out_of_order");
    expect(Object.values(verdicts(result))).toEqual(["unreached"]);
  });

  test("a client that cannot sign in gets one finding, and its family no verdict", async ({
    expect,
  }) => {
    const result = await sweep(
      planted("cannot-register"),
      "oauth.discovery",
      "oauth.bad_metadata:no_pkce",
    );
    const { "oauth.healthy": control, ...family } = verdicts(result);
    expect([control, new Set(Object.values(family))]).toEqual([
      "rejects_legal",
      new Set(["unjudged"]),
    ]);
  });
});

test("a loop that load slows to the pace of backoff is found when its case runs alone", async () => {
  const sweepAt = (concurrency) =>
    sweepOf(server.api, [...STARVED, user().path("starved")], {
      only: ["catalog.change_storm"],
      concurrency,
    });
  // With no other case beside it, the same pace is the client's own.
  expect(Object.values(verdicts(await sweepAt(1)))).toEqual(["clean"]);
  const { cases } = await sweepAt(2);
  expect(cases).toMatchObject([{ findings: [{ cause: "lists_at_once" }] }]);
  expect(cases[0].attempts).toBeUndefined();
});

describe.concurrent("a sound client is not blamed", () => {
  test.for([
    ["has-a-circuit-breaker", "errors.connection_close"],
    ["refuses-big-numbers", "result.big_numbers"],
  ])("one that %s, in %s", async ([design, id], { expect }) => {
    const { cases } = await sweep(planted(design), id);
    expect(cases).toMatchObject([{ status: "clean", client: { outcome: "error" } }]);
  });
});

test("a script leaves a failure open, and with expects it is a finding", async () => {
  const me = user();
  const expecting = me.write("expecting.yaml", `expects: [accepts]\n${readFileSync(VOICE_NOTE)}`);
  const scripts = { only: ["baseline"], script: [VOICE_NOTE, me.path(expecting)] };
  const [spoilt, sound] = await Promise.all(
    [planted("refuses-sound"), CAREFUL].map((command) => sweepOf(server.api, command, scripts)),
  );
  expect(Object.values(verdicts(spoilt))).toEqual(["clean", "unjudged", "rejects_legal"]);
  expect(spoilt.cases[1].unjudged).toMatchObject([
    { reason: expect.stringContaining("expects: [accepts]") },
  ]);
  expect(Object.values(verdicts(sound))).toEqual(["clean", "clean", "clean"]);
});

test("an agent that passes on only the structured result of a real server is sound", async () => {
  const me = user();
  const files = bundled("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const upstream = [
    "--upstream",
    [...files, me.path("tmp")].join(" "),
    "--tool",
    "list_allowed_directories",
  ];
  const application = [...APPLICATION, "{url}", "{model}", "prefers-structure"];
  const { stdout } = await me.run("sweep", "--only", "baseline", upstream, "--", application);
  expect(stdout).toContain("1 case: 1 clean");
});
