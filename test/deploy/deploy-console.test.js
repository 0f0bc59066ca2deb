import { expect, onTestFinished, test } from "vitest";
import { operator } from "./operator.js";

test("the console goes to a new Pages project, in production, with its Function", async () => {
  const { cloudflare, run, leave } = await operator();
  onTestFinished(leave);
  cloudflare.worker = { metadata: {}, bindings: {} };
  const { code, output } = await run("deploy-console.ts");
  expect(code, output).toBe(0);
  expect([cloudflare.changes, cloudflare.unexpected]).toEqual([
    ["create Pages", "deploy Pages"],
    [],
  ]);

  const form = cloudflare.pagesDeployment;
  expect(form.get("branch")).toBe(cloudflare.projects[0].production_branch);
  expect(JSON.parse(form.get("manifest"))).toHaveProperty(["/index.html"]);
  expect(await form.get("_worker.bundle").text()).toMatch(/"service":"misfire".*WORKER\.fetch/s);
  expect(output).toContain("MCP_ORIGIN is not set");
});
