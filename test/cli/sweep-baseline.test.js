import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { user } from "./support/command.js";
import { client, sweeper, unwrapped } from "./support/sweep.js";

const server = sharedAccount();
const sweep = sweeper(server);
const retrying = client("--retry", "0");
/** What version 0.1.0 wrote for the plain client, with no retry. */
const RELEASED = join(import.meta.dirname, "fixtures/sweep-0.1.0.json");

test("--baseline fails on a change of behaviour, and not on timings or new cases", async () => {
  const me = user();
  const only = ["--only", "errors.connection_close"];
  const { cases } = await sweep(only, client(), me);
  cases[0].client.durationMs += 60_000;
  const flags = [...only, "--baseline", me.write("before.json", { cases })];

  const same = await sweep([...flags, "--only", "baseline"], client(), me);
  expect(same.code).toBe(0);
  expect(same.stdout).toContain("Compared 1 case with the baseline: 0 changes.");
  expect(same.stdout).toContain("Passed over 1 case that the baseline lacks: baseline.");
  const changed = await sweep(flags, retrying, me);
  expect(changed.code).toBe(1);
  expect(changed.stdout.match(/^ {2}errors.* was .*/gm)).toEqual([
    "  errors.connection_close: exit was 3, now 0",
    "  errors.connection_close: outcome was transport_error, now success",
    "  errors.connection_close: executions was 0, now 1",
  ]);
});

test("--fail-on fails on a finding, and with --baseline on a new one only", async () => {
  const me = user();
  const only = ["--only", "stream.ends_unanswered:abort"];
  const save = async (name, command) => {
    const { cases, code } = await sweep(only, command, me);
    expect(code).toBe(0);
    return ["--baseline", me.write(name, { cases })];
  };
  const [sound, known] = [await save("sound.json", client()), await save("known.json", retrying)];
  const gate = [...only, "--fail-on", "high"];

  expect(await sweep(gate, retrying, me)).toMatchObject({ code: 1, failing: [only[1]] });
  expect((await sweep([...gate, ...known], retrying, me)).code).toBe(0);
  const worse = await sweep([...gate, ...sound], retrying, me);
  expect([worse.code, worse.findings[0]]).toMatchObject([
    1,
    { code: "repeated_execution", new: true },
  ]);
  const mended = await sweep([...gate, ...known], client(), me);
  expect([mended.code, mended.baseline.gone.length]).toEqual([0, 1]);
});

test("a file of 0.1.0 still serves, and shows a client that starts to ignore Retry-After", async () => {
  const flags = ["--only", "http.rate_limited:seconds", "--baseline", RELEASED];
  const same = await sweep(flags, client());
  expect([same.code, same.baseline.compared]).toEqual([0, 1]);
  expect(unwrapped(same.stdout)).toContain("has no record of findings, so they were not compared");
  const hasty = await sweep(flags, retrying);
  expect(hasty.code).toBe(1);
  expect(unwrapped(hasty.stdout)).toContain("ignored Retry-After was false, now true");
});

test("a case whose parameters changed is passed over, and a file with no other is refused", async () => {
  const flags = ["--only", "timeout.cooperative_deadline", "--baseline", RELEASED];
  expect(await sweep(flags, client())).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/shares no case with this sweep: .* other parameters/),
  });
  const { code, stdout } = await sweep([...flags, "--only", "baseline"], client());
  expect(code).toBe(0);
  expect(unwrapped(stdout)).toContain(
    "parameters or script changed: timeout.cooperative_deadline.",
  );
  expect((await sweep(["--only", "http.flaky", "--baseline", RELEASED], client())).code).toBe(2);
});
