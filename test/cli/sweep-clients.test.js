import { describe, expect, test } from "vitest";
import { runClient } from "../../cli/attempt/command.ts";
import { sharedAccount } from "../support/account.js";
import { user } from "./support/command.js";
import { CLIENT, client, driver, shell, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);

describe("the control case", () => {
  const only = ["--only", "errors.tool_error"];

  test("goes first under --only too, and stays out of the results", async () => {
    const me = user();
    const { cases } = await sweep(only, shell(`${CLIENT} >> log; true`), me);
    expect(me.read("log").match(/"outcome":"\w+/g)).toEqual([
      '"outcome":"success',
      '"outcome":"tool_error',
    ]);
    expect(cases.map(({ id }) => id)).toEqual(["errors.tool_error"]);
  });

  test.each([
    ["sends nothing", ["true"], /No request arrived\. Give the client its URL with \{url\}/],
    ["crashes as it starts", [process.execPath, "missing.js"], /said: Error: Cannot find module/],
    [
      "misspells the tool",
      client("--tool", "oops"),
      /exited 3\. Its last request, tools\/call oops/,
    ],
    ["is a driver that passes no result on", driver("--forget"), /A driver must pass on all/],
    [
      "is a driver with a line that cannot be read",
      shell(`${CLIENT}; echo '{"misfire":"driver","members":[]}'; echo '{"misfire":"step"}'`),
      /A line of the driver has no valid "step"/,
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
    ["always exits 1", `${CLIENT}; exit 1`, "exited 1, so only its requests are judged"],
    ["calls no tool", `${CLIENT} --tool oops; true`, "got no result from a tool"],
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

  test("gets the time that its plan can take, which no other command does", async () => {
    const plan = { timeoutMs: 1, patienceMs: 60_000, steps: [{ do: "connect" }] };
    const exitOf = async (script) => {
      const client = { command: shell(script), timeoutMs: 2000, plan, roomForPlan: true };
      return (await runClient(client, server.url, String)).result.exit;
    };
    const hello = `echo '{"misfire":"driver","members":[]}'`;
    expect(await Promise.all([`${hello}; sleep 3`, "sleep 50"].map(exitOf))).toEqual([0, null]);
  });

  test("that --timeout cuts short is not blamed, and not cleared", async () => {
    const hello = `echo '{"misfire":"driver","members":[]}'; ${CLIENT}; sleep 120`;
    const flags = ["--only", "http.html_error", "--skip", "baseline", "--timeout", "3"];
    const [{ client, findings, reason }] = (await sweep(flags, shell(hello))).cases;
    expect([client.exit, findings.filter(({ code }) => code !== "mistake")]).toEqual([null, []]);
    expect(reason).toMatch(/longer --timeout|No request arrived/);
  });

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
