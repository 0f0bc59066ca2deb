import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { at, user } from "./support/command.js";
import { proxy } from "./support/proxy.js";

const server = sharedAccount();
const doctor = (address) => user().run("doctor", at(address), "--silence", "1");

test("with nothing in the way, every wire fault arrives intact", async () => {
  const { code, stdout } = await doctor(server);
  expect(stdout).toContain(`\n22 of 22 arrive intact through ${server.url}.`);
  expect(code).toBe(0);
});

test("it names the faults that a buffering proxy changes", async () => {
  const buffering = await proxy(server, async (answer, response) => {
    const pieces = await answer.toArray().catch(() => undefined);
    if (pieces) response.writeHead(answer.statusCode, answer.headers).end(Buffer.concat(pieces));
    else response.writeHead(502).end();
  });
  const { code, stdout } = await doctor(buffering);
  expect(stdout.match(/(?<=CHANGED +)\S+/g)).toEqual([
    "errors.connection_close",
    "stream.ends_unanswered:abort",
    "stream.stalls:after_headers",
    "stream.stalls:mid_body",
    "framing.slow_drip",
    "baseline",
  ]);
  expect(code).toBe(1);
});

test("a server that is not Misfire is not diagnosed", async () => {
  const portal = await proxy(server, (_, response) => response.end("<h1>Sign in</h1>"));
  expect(await doctor(portal)).toEqual({
    code: 2,
    stdout: "",
    stderr: `${portal.url} answered 200, and not as Misfire does. Check the URL.\n`,
  });
});
