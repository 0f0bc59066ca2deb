import { describe, expect, test } from "vitest";
import { at, user } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";
import { ERAS, peer } from "../support/peer.js";
import { onCall, start } from "../support/server.js";

const server = sharedAccount();

const DIGITS = "[9007199254740993,1.0,1e3,-0,0.10000000000000000001,1E999]";
const SCRIPT = `{"rules":[{"when":{"method":"tools/call","times":"always"},"do":[{"effect":"edit","set":{"/result/n":${DIGITS}}}]}]}`;

const send = async (method, path, body, to = server) =>
  (await to.fetch(path, { method, body })).text();
const armText = async (script) =>
  JSON.parse(await send("POST", "/api/runs", `{"script":${script}}`));
const wireOf = async ({ url }) => (await peer(url).call()).text;

describe.each(ERAS)("a number reaches a %s client as it was written", (era) => {
  test.each([
    ["an edit", `"rules":[{"when":{},"do":[{"effect":"edit","set":{"/result/n":${DIGITS}}}]}]`],
    ["an edit's fields", `"rules":[{"when":{},"do":[{"effect":"edit","fields":{"n":${DIGITS}}}]}]`],
    ["an error's data", `"rules":[{"when":{},"do":[{"effect":"error","data":${DIGITS}}]}]`],
    [
      "an injected message",
      `"rules":[{"when":{},"do":[{"effect":"inject","message":{"method":"x","params":{"n":${DIGITS}}}}]}]`,
    ],
    ["the server's fields", `"server":{"structured":true,"fields":{"n":${DIGITS}}}`],
    [
      "a tool's result",
      `"server":{"tools":[{"name":"run_configured_test_scenario","result":{"content":[],"structuredContent":{"n":${DIGITS}}}}]}`,
    ],
  ])("in %s", async (_, members) => {
    const { url } = await armText(`{${members}}`);
    expect((await peer(url, era).call()).text).toContain(DIGITS);
  });

  test("in a tool's schemas", async () => {
    const schema = '{"type":"object","properties":{"n":{"maximum":9223372036854775807}}}';
    const tool = `{"name":"a","inputSchema":${schema},"outputSchema":${schema}}`;
    const { url } = await armText(`{"server":{"tools":[${tool}]}}`);
    expect((await peer(url, era).request("tools/list")).text).toContain(tool);
  });
});

test("where a plain number is wanted, any spelling of it will do", async () => {
  const when = '{"nth":1.0,"times":1e0,"chance":1.00,"params":{"/arguments/n":5.0}}';
  const run = await armText(
    `{"rules":[{"when":${when},"do":[{"effect":"reply","status":5.03e2}]}]}`,
  );
  expect((await peer(run.url).call({ arguments: { n: 5 } })).status).toBe(503);
  const body = '{"scenario":"baseline","params":{"slowReportDelayMs":1e3}}';
  expect(await send("POST", "/api/scenario/preview", body)).toContain('"ms":1000');
  expect((await armText('{"server":{"fields":1.0}}')).error.message).toMatch(/Give an object/);
});

test("the API gives the digits back, and they outlast a restart of the server", async () => {
  const data = user().path("data");
  const first = await start({ data });
  expect(await send("PUT", "/api/scripts/big", SCRIPT, first)).toContain(DIGITS);
  expect(await send("PUT", "/api/scenario", { scenario: "custom.big" }, first)).toContain(DIGITS);
  await first.stop();

  const second = await start({ data });
  try {
    for (const path of ["/api/scripts/big", "/api/scenario", "/api/runs"]) {
      expect(await send("GET", path, undefined, second), path).toContain(DIGITS);
    }
    const run = await second.api.run("current");
    expect(await wireOf(run)).toContain(DIGITS);
    expect(await wireOf(await second.api.arm({ script: run.script }))).toContain(DIGITS);
  } finally {
    await second.stop();
  }
});

test("the library sends a bigint as a number", async () => {
  const run = await server.arm(
    onCall({ effect: "edit", set: { "/result/n": [-(2n ** 64n), "1"] } }),
  );
  expect(await wireOf(run)).toContain('[-18446744073709551616,"1"]');
});

test("a file and a flag keep the digits", async () => {
  const me = user();
  const wireAfter = async (...words) => {
    expect(await me.run("use", at(server), words)).toMatchObject({ code: 0 });
    return wireOf(await server.api.run("current"));
  };
  expect(await wireAfter("--script", me.write("a.json", SCRIPT))).toContain(DIGITS);
  const yaml = `rules:
  - when: { nth: 1.0 }
    do: [{ effect: edit, set: { /result/n: [+9007199254740993, 0x20000000000001, .50, 007, 0, 1.0] } }]`;
  expect(await wireAfter("--script", me.write("a.yaml", yaml))).toContain(
    "[9007199254740993,9007199254740993,0.50,7,0,1.0]",
  );
  const param = ["--param", `resultPayload=${DIGITS}`, "--param", "httpStatus=4e2"];
  expect(await wireAfter("errors.non_compliant_envelope", ...param)).toContain(DIGITS);
});
