import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { fixture, user } from "./support/command.js";
import { hasPython, python } from "./support/python.js";
import { CLIENT, client, driver, shell, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);

describe("the control case", () => {
  const only = ["--only", "errors.tool_error"];

  test("goes first under --only too, and stays out of the results", async () => {
    const me = user();
    const { cases } = await sweep(only, shell(`${CLIENT} --open >> log; true`), me);
    expect(me.read("log").match(/"outcome":"\w+/g)).toEqual([
      '"outcome":"success',
      '"outcome":"tool_error',
    ]);
    expect(cases.map(({ id }) => id)).toEqual(["errors.tool_error"]);
  });

  test("is in the results for a defect that shows everywhere, which fails no other case", async () => {
    const { findings, cases } = await sweep(only, client());
    expect(findings).toMatchObject([{ code: "mistake", cases: ["baseline"] }]);
    expect(cases.map(({ id }) => id)).toEqual(["errors.tool_error", "baseline"]);
  });

  test.each([
    ["sends nothing", ["true"], /No request arrived\. Put \{url\} in your command/],
    ["crashes as it starts", [process.execPath, "missing.js"], /said: Error: Cannot find module/],
    [
      "misspells the tool",
      client("--tool", "oops"),
      /exited 3\. Its last request, tools\/call oops/,
    ],
    [
      "is a driver that passes no result on",
      driver("--forget"),
      /Have the driver return everything that the application would get/,
    ],
  ])("stops the sweep of a client that %s", async (_, command, message) => {
    expect(await sweep(only, command)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
      stopped: { cause: "control" },
      notRun: ["errors.tool_error"],
    });
  });

  test.each([
    ["always exits 1", `${CLIENT} --open; exit 1`, "exited 1, so only its requests are judged"],
    ["calls no tool", `${CLIENT} --open --tool oops; true`, "got no result from a tool"],
  ])("lets a command go on that %s, and says so", async (_, script, note) => {
    const { code, stdout, cases } = await sweep(only, shell(script));
    expect([code, cases.length]).toEqual([0, 1]);
    expect(unwrapped(stdout)).toContain(note);
    expect(cases[0].status).not.toBe("clean");
  });

  test("decides whether a command's output is evidence", async () => {
    const lost = async (command) => {
      const [{ findings, unjudged }] = (await sweep(["--only", "result.rich_content"], command))
        .cases;
      return [findings, unjudged].map((list) => list.some(({ code }) => code === "lost_content"));
    };
    expect(await lost(shell(`${CLIENT} > /dev/null`))).toEqual([false, true]);
    // It prints the first block of a result, and no other.
    expect(await lost(client())).toEqual([true, false]);
  });

  test("takes the markers away from a command that wants an exact text", async () => {
    const me = user();
    const tools = [{ name: "t", result: { content: [{ type: "text", text: "done" }] } }];
    const flags = ["--only", "baseline", "--repeat", "2", "--tools", me.write("tools.json", tools)];
    const { cases, notes } = await sweep(flags, shell(`${CLIENT} --tool t | grep '"done"'`), me);
    expect(cases[0].attempts.map(({ client }) => client.exit)).toEqual([0, 0]);
    expect(notes).toContainEqual(expect.stringContaining("so results have none"));
  });
});

test("a plain command may wait for the end of its input", async () => {
  const { cases } = await sweep(["--only", "baseline"], shell(`cat; ${CLIENT}`));
  expect(cases).toMatchObject([{ client: { exit: 0, outcome: "success" } }]);
});

describe("a driver", () => {
  test("is heard through noise, and its results stay out of the report", async () => {
    const me = user();
    const { cases, findings } = await sweep(["--only", "baseline"], driver("--noisy"), me);
    expect([cases[0].status, findings]).toEqual(["clean", []]);
    expect(cases[0].client.steps).toContainEqual(
      expect.objectContaining({ do: "call", outcome: "success" }),
    );
    expect(me.read("out.json")).not.toMatch(/pad pad|log log/);
  });

  test("that --timeout cuts short is not blamed, and not cleared", async () => {
    // It has no timeout of its own, and the first call is held for longer than it may live.
    const flags = ["--only", "timeout.late_response", "--skip", "baseline", "--timeout", "5"];
    const { cases } = await sweep([...flags, "--request-timeout", "20"], driver());
    expect(cases).toMatchObject([{ client: { exit: null }, findings: [] }]);
    expect(cases[0].reason).toMatch(/longer --timeout|No request arrived/);
  });

  test("may be slow to start", async () => {
    const slow = [...shell('sleep 4; exec "$@"'), "sh", ...driver("--reusable")];
    const { cases } = await sweep(["--only", "baseline,errors.tool_error"], slow);
    expect(cases).toMatchObject([{ status: "clean" }, { status: "clean" }]);
  });

  test.skipIf(!hasPython)("needs no helper, and may answer out of order", async () => {
    const me = user();
    const only = ["--only", "baseline,concurrency.calls:out_of_order", "--skip", "session.healthy"];
    const { cases, library } = await sweep(only, python(fixture("by_hand.py")[1]), me);
    expect(cases).toMatchObject([{ status: "clean" }, { status: "clean" }]);
    expect(library).toEqual({ name: "by hand" });
    const ids = me.read("answered").trim().split("\n").slice(-5).map(Number);
    expect(ids).not.toEqual(ids.toSorted((a, b) => a - b));
  });

  const HELLO = `echo '{"misfire":"driver","protocol":2}'; read command`;
  const UPGRADE = /In Python, copy misfire_driver\.py from the package again/;

  test.each([
    [
      "greets as the first protocol did",
      `echo '{"misfire": "driver", "members": []}'; ${CLIENT}`,
      UPGRADE,
    ],
    ["dies for lack of MISFIRE_PLAN", 'set -u; echo "$MISFIRE_PLAN"', UPGRADE],
    ["has a later protocol", `echo '{"misfire":"driver","protocol":3}'`, /no valid "protocol"/],
    [
      "misspells what it can",
      `echo '{"misfire":"driver","protocol":2,"can":["sign_in"]}'`,
      /no valid "can"/,
    ],
    ["misspells a field", `echo '{"misfire":"driver","protocol":2,"timeout_ms":9}'`, /timeout_ms/],
    [
      "gives no array as a list",
      `${HELLO}; for id in 1 2 3; do echo '{"misfire":"answer","id":'$id',"result":{}}'; read command; done`,
      /not an array/,
    ],
    ["answers with no id", `${HELLO}; echo '{"misfire":"answer"}'`, /no valid "id"/],
    ["answers another id", `${HELLO}; echo '{"misfire":"answer","id":7}'`, /answers the id 7/],
    ["cuts a line short", `${HELLO}; echo '{"misfire":"answer",'`, /not one whole JSON object/],
    [
      "prints two lines as one",
      `${HELLO}; echo '{"misfire":"answer","id":1}starting'`,
      /It ends with: .*"id":1}starting\. Write each line and its newline at once/,
    ],
  ])("is refused if it %s", async (_, script, message) => {
    expect(await sweep(["--only", "errors.tool_error"], shell(script))).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("that dies in the middle of a line has crashed, and is not refused", async () => {
    const dies = shell(`${HELLO}; printf '{"misfire":"answer",'; echo Out of memory >&2; exit 9`);
    const { stderr } = await sweep(["--only", "errors.tool_error"], dies);
    expect(stderr).toContain("The client said: Out of memory");
  });

  test.each([
    ["its first line", [], ["--declare", '{"timeoutMs":10000}']],
    ["--request-timeout", ["--request-timeout", "10"], []],
  ])("has no hang for a timeout of 10 s that %s states", async (_, flags, own) => {
    const only = ["--only", "timeout.{uncooperative_hang,late_response,init_hang}"];
    const { cases } = await sweep([...only, ...flags], driver("--timeout", "10000", ...own));
    expect(cases).toMatchObject(Array(3).fill({ reached: true, client: { exit: 1 } }));
    const codes = cases.flatMap((it) => [...it.findings, ...it.unjudged]).map(({ code }) => code);
    expect(codes).not.toContain("hang");
  });

  test("that retries by itself can say so, and its library is then not blamed", async () => {
    const only = ["--only", "stream.ends_unanswered:abort"];
    const { cases } = await sweep(only, driver("--resend", "--declare", '{"own":["retries"]}'));
    expect(cases).toMatchObject([{ status: "unjudged", facts: { retries: 1 } }]);
    expect(cases[0].unjudged).toContainEqual({
      code: "repeated_execution",
      reason: expect.stringContaining("The driver says that it retries itself"),
    });
  });

  test.each([[[]], [["--reusable"]]])(
    "that leaves a rejection unhandled in close() has crashed, with %j",
    async (flags) => {
      const { findings } = await sweep(["--only", "baseline"], driver("--bad-close", ...flags));
      expect(findings).toMatchObject([
        { code: "crash", evidence: expect.stringContaining("The session was not ended") },
      ]);
    },
  );

  test("calls the tool that is chosen, with what its schema requires", async () => {
    const me = user();
    const inputSchema = {
      type: "object",
      properties: { count: { type: "integer" }, size: { enum: ["S", "M"] } },
      required: ["count", "size"],
    };
    const tools = [
      { name: "look", annotations: { readOnlyHint: true } },
      { name: "order", inputSchema },
    ];
    const flags = ["--only", "baseline", "--tools", me.write("tools.json", tools)];
    const called = ({ cases }) => Object.keys(cases[0].facts.tools);

    const chosen = await sweep([...flags, "--arg", "count=3"], driver(), me);
    expect(called(chosen)).toEqual(["order"]);
    expect(chosen.notes).toEqual([expect.stringContaining('order with {"count":3,"size":"S"}')]);
    const named = await sweep([...flags, "--tool", "look"], driver(), me);
    expect([called(named), named.notes]).toEqual([["look"], []]);
    expect((await sweep([...flags, "--tool", "ordr"], driver(), me)).stderr).toContain('"order"?');
  });

  test("meets the user's scripts beside the catalog, at the tool that their rules name", async () => {
    const me = user();
    const file = me.write("my orders.json", {
      server: { tools: [{ name: "look" }, { name: "order" }] },
      rules: [
        { when: { method: "tools/call", name: "order" }, do: [{ effect: "cut" }] },
        { when: { method: "tools/call", name: "ordr" }, do: [{ effect: "cut" }] },
      ],
    });
    const flags = ["--only", "baseline", "--script", file];
    const { cases, stderr } = await sweep(flags, driver("--resend"), me);
    expect(cases).toMatchObject([
      { id: "baseline" },
      { id: "script:my_orders", reached: true, facts: { retries: 1 } },
    ]);
    expect(cases[1].rerun).toContain("--only script:my_orders --script 'my orders.json' ");
    expect(stderr).toMatch(/my orders\.json, line \d+: .*ordr/);
  });
});
