import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { onCall } from "../support/server.js";

const server = sharedAccount();
const typed = (type) => ({ effect: "edit", headers: { "Content-Type": type } });
const SSE = { effect: "frame", as: "sse" };
const INJECT = { effect: "inject", message: { method: "notifications/tools/list_changed" } };

test.each([
  ["before a frame", "text/plain", [typed("text/plain"), SSE]],
  ["after a frame", "text/plain", [SSE, typed("text/plain")]],
  ["before an inject", "text/plain", [typed("text/plain"), INJECT]],
  ["after an inject", "text/plain", [INJECT, typed("text/plain")]],
  ["to the type that the body had", "application/json", [SSE, typed("application/json")]],
])("an edit of content-type holds on an SSE answer: %s", async (_, type, effects) => {
  const run = await server.arm(onCall(...effects));
  const { headers, text } = await run.peer().call();
  expect([headers["content-type"], text]).toEqual([type, expect.stringMatching(/^event: message/)]);
  expect(await run.calls()).toMatchObject([
    { outcome: "malformed", faults: expect.arrayContaining(["edit"]) },
  ]);
});
