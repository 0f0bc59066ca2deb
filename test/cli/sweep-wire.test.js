// A finding that can be sent to a maintainer, and one that the console shows.
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { at, user } from "./support/command.js";

const server = sharedAccount();

async function sweep(...words) {
  const me = user();
  const files = ["--json", "r.json", "--markdown", "r.md", "--html", "r.html"];
  await me.run("sweep", files, ...words);
  return { ...me.readJson("r.json"), markdown: me.read("r.md"), html: me.read("r.html") };
}

const REFERENCE = ["--client", "reference"];

test("a finding's Markdown is a whole bug report, and its HTML has the same exchange", async () => {
  const { findings, markdown, html } = await sweep(
    REFERENCE,
    "--only",
    "session.expired:not_found",
  );
  const [{ wire }] = findings;
  expect(wire).toMatch(/POST \/mcp\/<key> HTTP.*"tools\/call".*HTTP\/1.1 404.*Session not found/s);
  expect(markdown).toContain(wire);
  expect(markdown).toMatch(
    /Software:\*\* `@modelcontextprotocol\/client \d.*What the server did.*What a correct client does.*The call failed.*To reproduce.*--only session.expired:not_found/s,
  );
  expect(html).toContain("HTTP/1.1 404 Not Found");
  expect(markdown + html).not.toMatch(/mf[a-z]_[\da-f]{20}/);
});

test("over stdio it has the lines that each side wrote", async () => {
  const only = ["--only", "catalog.nulls:next_cursor", "--transport", "stdio"];
  const { findings } = await sweep(REFERENCE, only);
  expect(findings[0].wire).toMatch(/stdin.*"tools\/list".*stdout.*"nextCursor":null/s);
  expect(findings[0].wire).not.toContain("HTTP/1.1");
});

test("a header of the user's is left out, and a long answer is cut in its middle", async () => {
  const me = user();
  const long = {
    effect: "edit",
    set: { "/result/padding": "{{fill:100000}}", "/result/last": "the end" },
  };
  const script = { expects: ["accepts"], rules: [{ when: { method: "tools/call" }, do: [long] }] };
  const client = `
    const meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} };
    const name = "run_configured_test_scenario";
    const answer = await fetch(process.env.MCP_URL, {
      method: "POST",
      headers: {
        "content-type": "application/json", accept: "application/json, text/event-stream",
        "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name,
        "x-tenant": "plain" + "words",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: {}, _meta: meta } }),
    });
    const text = await answer.text();
    if (text.length > 50000) process.exit(1);
    console.log(text);`;
  const files = [me.path(me.write("long.json", script)), me.path(me.write("client.mjs", client))];
  const { findings } = await sweep(
    "--script",
    files[0],
    "--only",
    "script:long",
    "--",
    process.execPath,
    files[1],
  );
  const [{ wire }] = findings;
  expect(wire).toContain("x-tenant: [left out]");
  expect(wire).toMatch(/\[\d+ characters left out\]/);
  expect(wire).toContain("the end");
  expect(wire.length).toBeLessThan(4000);
});

test("a running server is told each result, with none of the client's words", async () => {
  const only = ["--only", "baseline,session.expired:not_found"];
  const { cases, markdown } = await sweep(at(server), REFERENCE, only);
  const [clean, failed] = await Promise.all(cases.map(({ runId }) => server.api.run(runId)));
  expect(clean.verdict).toEqual({ status: "clean", findings: [] });
  expect(failed.verdict).toMatchObject({ status: "findings", findings: [{ severity: "high" }] });
  expect(cases[1].findings[0].evidence).toContain("Error POSTing");
  expect(JSON.stringify(failed.verdict)).not.toContain("Error POSTing");
  expect(markdown).toContain("captured only on a private server");

  const found = await server.api.request("GET", "/api/runs/search?status=findings");
  expect(found.runs.map(({ id }) => id)).toEqual([failed.id]);
});

test("a verdict takes no evidence and no link but https, and names the runs that are gone", async () => {
  const put = (verdict) =>
    server.api.request("PUT", "/api/verdicts", {
      verdicts: [{ run: "gone", status: "findings", ...verdict }],
    });
  const finding = {
    cause: "a",
    title: "A",
    severity: "low",
    basis: "advice",
    spec: "",
    why: "",
    remedy: "",
  };
  expect(await put({ findings: [finding] })).toEqual({ missing: ["gone"] });
  for (const more of [{ evidence: "said" }, { spec: "javascript:alert(1)" }])
    await expect(put({ findings: [{ ...finding, ...more }] })).rejects.toMatchObject({
      status: 400,
    });
});
