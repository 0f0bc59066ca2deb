import { afterEach, beforeEach, expect, test } from "vitest";
import { operator } from "./operator.js";

let person;
beforeEach(async () => {
  person = await operator();
});
afterEach(() => {
  const { changes, unexpected } = person.cloudflare;
  person.leave();
  expect([...changes, ...unexpected]).toEqual([]);
});

const LOGGED_OUT = { CLOUDFLARE_API_TOKEN: undefined };
const failure = (words) => ({ code: 1, output: expect.stringContaining(words) });

test("a dry run needs no login, even when npm has kept the flag for itself", async () => {
  expect(await person.run("deploy.ts", [], { ...LOGGED_OUT, npm_config_dry_run: "true" })).toEqual({
    code: 0,
    output: expect.stringContaining("Nothing was deployed"),
  });
});

test("a Wrangler that is not logged in is told how to", async () => {
  expect(await person.run("deploy.ts", [], LOGGED_OUT)).toEqual(failure("npx wrangler login"));
});

test("an unknown jurisdiction is refused, with the ones that there are", async () => {
  person.configure('# JURISDICTION = "eu"', 'JURISDICTION = "EU"');
  expect(await person.run("deploy.ts", ["--dry-run"])).toEqual(failure('"eu"|"us"|"fedramp"'));
});

test("the console waits for the Worker", async () => {
  expect(await person.run("deploy-console.ts")).toEqual(failure('Run "npm run deploy" first'));
});

test("secrets that cannot be listed are not taken to be missing", async () => {
  person.cloudflare.forbidden = /secrets$/;
  expect(await person.run("deploy.ts")).toEqual(failure('"wrangler secret list" failed'));
});

test("a store outside the jurisdiction stops the deploy before anything is created", async () => {
  person.configure("# JURISDICTION", "JURISDICTION");
  person.cloudflare.databases.push({ uuid: "1", name: "misfire", jurisdiction: null });
  expect(await person.run("deploy.ts")).toEqual(failure("a store cannot move"));
});
