import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sharedServer } from "../support/server.js";

const BUILD = join(import.meta.dirname, "../../dist/console");
const server = sharedServer();

test("the whole console is under 150 KB gzipped", () => {
  const files = globSync(join(BUILD, "**/*.*"));
  expect(files.some((file) => file.endsWith(".js"))).toBe(true);
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
  expect(bytes).toBeLessThan(150_000);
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
