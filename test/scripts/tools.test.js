import { expect, test } from "vitest";
import { sharedServer } from "../support/server.js";

const server = sharedServer();

test("what says how a tool behaves is not listed", async () => {
  const tool = {
    name: "order",
    idempotencyKey: "/arguments/key",
    ignoreArguments: ["/arguments/at"],
  };
  const run = await server.arm({ server: { tools: [tool] } });
  const { json } = await run.peer().request("tools/list");
  expect(json.result.tools).toEqual([{ name: "order", inputSchema: { type: "object" } }]);
});

test("an arming's markers go into its script, and only when true", async () => {
  const scriptOf = async (markers) =>
    (await server.api.arm({ scenario: "baseline", markers })).script;
  expect((await scriptOf(true)).server.markers).toBe(true);
  expect(await scriptOf(false)).toEqual(await scriptOf(undefined));
  expect((await scriptOf(false)).server?.markers).toBeUndefined();
});
