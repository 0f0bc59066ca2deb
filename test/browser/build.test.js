import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sharedServer } from "../support/server.js";
import { browserTest, sharedBrowser } from "./support.js";

const BUILD = join(import.meta.dirname, "../../dist/console");
const server = sharedServer();
const open = sharedBrowser(server);

browserTest("the first load, with all that it asks the API, is under 150 KB gzipped", async () => {
  const urls = new Set();
  const page = await open("/", {
    prepare: (page) => page.on("request", (it) => it.method() === "GET" && urls.add(it.url())),
  });
  await page.getByRole("heading", { level: 1 }).waitFor();
  await page.getByRole("main").getByRole("button").first().waitFor();
  const download = async (url) => (await server.fetch(new URL(url).pathname)).arrayBuffer();
  const sizes = (await Promise.all([...urls].map(download))).map((body) => gzipSync(body).length);
  expect([...urls]).toContain(`${server.url}/api/scenario-titles`);
  expect(sizes.length).toBeGreaterThan(5);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(150_000);
});

test("Pages is told to send the security headers that the Worker sends", async () => {
  const rules = readFileSync(join(BUILD, "_headers"), "utf8").matchAll(/^ {2}([\w-]+): (.+)$/gm);
  const told = new Headers([...rules].map(([, name, value]) => [name, value]));
  const sent = (await fetch(server.url)).headers;
  for (const name of [
    "content-security-policy",
    "x-content-type-options",
    "referrer-policy",
    "x-frame-options",
  ]) {
    expect(told.get(name), name).toBe(sent.get(name) ?? "a header that the Worker sends");
  }
});
