import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { operator } from "./operator.js";

// A deploy starts the real Wrangler many times, so these tests go on from one another.
describe("a copy in the EU", () => {
  let person;
  let cloudflare;

  beforeAll(async () => {
    person = await operator();
    cloudflare = person.cloudflare;
    person.configure("# JURISDICTION", "JURISDICTION");
  });
  afterEach(() => {
    cloudflare.changes.length = 0;
    expect(cloudflare.unexpected).toEqual([]);
  });
  afterAll(() => person.leave());

  test("is first deployed by creating the stores, migrating, and only then uploading", async () => {
    const { code, output } = await person.run("deploy.ts");
    expect(code, output).toBe(0);
    expect([...new Set(cloudflare.changes)]).toEqual([
      "create KV",
      "create D1",
      "migrate",
      "upload",
    ]);
    expect(cloudflare.tables).toContain("observations");
    expect(cloudflare.schedules).toHaveLength(1);

    const { CONFIG, DB, SECRET, OWNER_TOKEN } = cloudflare.worker.bindings;
    expect(CONFIG.namespace_id).toBe(cloudflare.namespaces[0].id);
    expect(DB.database_id).toBe(cloudflare.databases[0].uuid);
    const generated = { type: "secret_text", text: expect.stringMatching(/^\w{64}$/) };
    expect([SECRET, OWNER_TOKEN]).toMatchObject([generated, generated]);
    expect(output).toContain("https://misfire.example.workers.dev/mcp");
    // The output is not a terminal, so it may be a public log.
    expect(readFileSync(/OWNER_TOKEN is in (.+)\. If/.exec(output)[1], "utf8")).toBe(
      OWNER_TOKEN.text,
    );
    expect(output).not.toContain(OWNER_TOKEN.text);
    expect(output).not.toContain(SECRET.text);
  });

  test("has all three stores there", () => {
    expect(cloudflare.namespaces).toMatchObject([{ title: "misfire-config", jurisdiction: "eu" }]);
    expect(cloudflare.databases).toMatchObject([{ name: "misfire", jurisdiction: "eu" }]);
    expect(cloudflare.worker.bindings.JURISDICTION.text).toBe("eu");
  });

  test("keeps no logs, and does not report its packages", () => {
    const { observability, package_dependencies } = cloudflare.worker.metadata;
    expect([observability, package_dependencies]).toEqual([{ enabled: false }, undefined]);
  });

  test("keeps its stores and its secrets through a second deploy", async () => {
    const before = cloudflare.worker.bindings;
    const { code, output } = await person.run("deploy.ts");
    expect(code, output).toBe(0);
    expect(cloudflare.changes).toEqual(["upload"]);
    expect(cloudflare.worker.bindings).toEqual(before);
    expect(output).not.toContain("OWNER_TOKEN");
  });
});
