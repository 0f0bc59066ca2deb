// Each requirement is met by a sound server, and is broken by a server with that one defect.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCheck } from "../../cli/check/bar.ts";
import { gateSchema } from "../../cli/check/gates/config.ts";
import { prepareGate } from "../../cli/check/gates/index.ts";
import { SECTIONS } from "../../cli/check/requirements/index.ts";
import { ROOT } from "../cli/support/command.js";
import { DEFECTS, lists, on, replace, result, schemaOf } from "./planted/defects.js";
import { plantedAt } from "./planted/http.js";
import { LEGACY, MODERN, refusal, say, tool } from "./planted/sound.js";

const REQUIREMENTS = Object.values(SECTIONS).flat();
process.env.PLANTED_TOKEN = "planted-token-1";

/** Runs one gate in this process. `causes` are without their prefix and their subject. */
async function gateOn(defect, { onTestFinished }, { name = "", ...config } = {}) {
  const { stdio, modern, anyRevision, needsToken, timeout, gate = "conformance" } = defect;
  const server = stdio
    ? { command: [process.execPath, join(ROOT, "test/upstream/planted/stdio.js"), name] }
    : { url: await plantedAt(defect, onTestFinished), auth_env: needsToken && "PLANTED_TOKEN" };
  const protocol = anyRevision ? undefined : modern ? MODERN : LEGACY[0];
  const check = gateSchema.parse({ gate, server, protocol, timeout, ...config });
  const done = await runCheck(prepareGate(check), () => {});
  const findings = done.attempts.flatMap((it) => it.findings ?? []);
  const causes = [...new Set(findings.map(({ cause }) => cause.replace(/^server\.|:.*/g, "")))];
  return { ...done, findings, causes: causes.sort() };
}

test("a sound server meets every requirement, in every revision and on both transports", async (context) => {
  const servers = [{ stdio: true }, { needsToken: true }, { keepsSessions: true }];
  const all = await Promise.all(servers.map((it) => gateOn({ ...it, anyRevision: true }, context)));
  expect(all.map(({ status, causes }) => [status, causes])).toEqual(servers.map(() => ["met", []]));
  const probes = all.flatMap(({ attempts }) => attempts.map(({ probe }) => probe.split(" ")));
  expect(new Set(probes.map(([revision]) => revision))).toEqual(new Set([...LEGACY, MODERN]));
  const untried = REQUIREMENTS.filter(
    ({ id, check }) => check && !probes.some((it) => it[1] === id),
  );
  // This server declares every list, sends no log message and has no x-mcp-header.
  expect(untried.map(({ id }) => id)).toEqual([
    "undeclared_list",
    "undeclared_logging",
    "header_annotation",
  ]);
});

test.concurrent.for(REQUIREMENTS)("$id is found", async ({ id }, context) => {
  const defect = DEFECTS[id];
  const { causes, findings, status } = await gateOn(defect, context, { name: id });
  context.expect(causes).toEqual([id, ...(defect.also ?? [])].sort());
  const fails = findings.some(
    ({ basis, code }) => basis === "must" || ["crash", "hang"].includes(code),
  );
  context.expect(status).toBe(fails ? "unmet" : "met");
  for (const { basis, spec } of findings) context.expect(spec === "").toBe(basis === "advice");
});

const calls = (respond, more) => ({
  http: ({ message }, response) => message?.method === "tools/call" && respond(response, message),
  ...more,
});
const limited = (seconds) => ({ status: 429, headers: { "retry-after": seconds } });
const adversarial = { gate: "adversarial" };

describe.for(["conformance", "adversarial"])("%s", (gate) => {
  test("waits out one 429, and goes on", async (context) => {
    const times = [];
    const defect = calls(() => times.push(performance.now()) === 1 && limited("1"), { gate });
    expect(await gateOn(defect, context)).toMatchObject({ status: "met", causes: [] });
    expect(times[1] - times[0]).toBeGreaterThan(950);
  });

  test.for([
    ["429", calls(() => limited("0")), /rate limit stopped the gate/, []],
    [
      "-32603 and a stack trace",
      on("tools/call", (reply) =>
        replace(reply, refusal(-32603, "Error\n    at run (/app.js:1:1)")),
      ),
      /No tool gave a result|Nothing was tested/,
      ["internal_error", "stack_trace"],
    ],
  ])(
    "does not pass a server that answers every call with %s",
    async ([, defect, reason, causes], context) => {
      const done = await gateOn({ ...defect, gate }, context);
      expect(done).toMatchObject({
        status: "error",
        reasons: [expect.stringMatching(reason)],
        causes,
      });
    },
  );
});

describe("adversarial", () => {
  test("does not pass a tool that gives one error whatever it is sent", async (context) => {
    const noKey = answerWith({ ...say("Set API_KEY"), isError: true });
    expect(await gateOn({ ...noKey, ...adversarial }, context)).toMatchObject({ status: "error" });
  });

  test("has only a note for a server that reads true as 1, and drops unknown arguments", async (context) => {
    const rewrite = ({ message }) => {
      const args = message?.params?.arguments ?? {};
      if (args.a === null || ["boolean", "string"].includes(typeof args.a)) args.a = 1;
    };
    const { status, causes, notes } = await gateOn({ rewrite, ...adversarial }, context);
    expect([status, causes, notes[0]]).toEqual([
      "met",
      [],
      expect.stringMatching(/converted or dropped/),
    ]);
  });

  test("reports a server at a URL that dies, though it never comes back", async (context) => {
    const defect = calls(
      (_, { params }) => Array.isArray(params.arguments?.a) && { dies: true },
      adversarial,
    );
    expect(await gateOn(defect, context)).toMatchObject({ status: "unmet", causes: ["crash"] });
  });

  test("reports a server that one malformed call leaves unable to work", async (context) => {
    let isWedged = false;
    const http = ({ message }) => {
      isWedged ||= typeof message?.params?.arguments === "string";
      return isWedged && { status: 500 };
    };
    const { status, reasons } = await gateOn({ http, ...adversarial }, context);
    expect([status, reasons[0]]).toEqual([
      "unmet",
      expect.stringMatching(/as one text: tools.list got HTTP 500/),
    ]);
  });

  test("chooses 50 of 2,000 tools, and keeps to its budget", async (context) => {
    const many = lists(
      Array.from({ length: 1999 }, (_, at) => tool(`tool_${at}`)),
      adversarial,
    );
    const { notes } = await gateOn(many, context, { budget: 0.001 });
    expect(notes.join("\n")).toMatch(
      /at most 50 tools.* and 1940 more\.\n\d+ of 400 requests were not made/,
    );
  });
});

function answerWith(given) {
  return on(
    "tools/call",
    (reply, { name }) => name === "double" && replace(reply, { result: given }),
  );
}

const DATED = {
  change(message, reply) {
    const at = { type: "string", format: "date-time" };
    result("tools/list", ({ tools }) =>
      Object.assign(tools[0]?.outputSchema.properties ?? {}, { at }),
    ).change(message, reply);
    result("tools/call", (it) =>
      Object.assign(it.structuredContent, { at: "2026-01-01T00:00:00" }),
    ).change(message, reply);
  },
};
const TUPLE = schemaOf({ type: "array", items: [{ type: "string" }] });
const DRAFT_04 = {
  $schema: "http://json-schema.org/draft-04/schema#",
  type: "object",
  properties: {},
};

/** It closes each stream after an empty event, and gives the rest to a GET that resumes. */
function polling() {
  const held = new Map();
  return {
    http({ headers }, response) {
      const rest = held.get(headers["last-event-id"]);
      if (rest) return { status: 200, events: rest };
      const id = `primed-${held.size}`;
      return response.events && held.set(id, response.events) && { ...response, events: [{ id }] };
    },
  };
}

test.for([
  ["a date-time with no zone", DATED, ["strict_client"]],
  ["an inputSchema of draft-04", lists([tool("old", { inputSchema: DRAFT_04 })]), []],
  [
    "an array with no items",
    lists([tool("batch", schemaOf({ type: "array" }))]),
    ["refused_array_without_items"],
  ],
  [
    "a pattern that only Python reads",
    lists([tool("find", schemaOf({ type: "string", pattern: "(?P<x>a)" }))]),
    [],
  ],
  ["streams that the client has to resume", polling(), []],
  [
    "a redirect to its own /mcp/",
    {
      http: ({ path }) => path === "/mcp" && { status: 307, headers: { location: "/mcp/" } },
      keepsSessions: true,
    },
    [],
  ],
  [
    "a tool that asks for input",
    { ...answerWith({ resultType: "input_required", requestState: "1" }), modern: true },
    [],
  ],
])("a server with %s passes", async ([, defect, causes], context) => {
  expect(await gateOn(defect, context)).toMatchObject({ status: "met", causes });
});

test("a schema is read in the default dialect of its revision", async (context) => {
  const defect = lists([tool("pair", TUPLE)]);
  const [newer, older] = await Promise.all(
    LEGACY.slice(0, 2).map((protocol) => gateOn(defect, context, { protocol })),
  );
  expect([newer.status, older.status]).toEqual(["unmet", "met"]);
  expect(
    (await gateOn(lists([tool("lost", schemaOf({ $ref: "#/$defs/gone" }))]), context)).reasons,
  ).toEqual([expect.stringContaining("#/$defs/gone, which is not there")]);
});

test("with no token, the challenge is judged, and the gate does not pass", async (context) => {
  const url = (defect) => plantedAt(defect, context.onTestFinished);
  const sound = await gateOn({}, context, { server: await url({ needsToken: true }) });
  expect(sound).toMatchObject({
    status: "error",
    reasons: [expect.stringContaining("MISFIRE_SERVER_TOKEN")],
  });
  const flawed = await gateOn({}, context, { server: await url(DEFECTS.resource_metadata) });
  expect(flawed).toMatchObject({ status: "unmet", causes: ["resource_metadata"] });
});

test("a server that wants a token only after the handshake is not blamed for its lists", async (context) => {
  const http = ({ message }) => message?.method === "tools/list" && { status: 401 };
  expect(await gateOn({ http }, context)).toMatchObject({ status: "error", causes: [] });
});
