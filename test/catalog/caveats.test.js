import pMap from "p-map";
import { expect, test } from "vitest";
import { beyondPosts, callsFor } from "../../console/src/mcp/reach.ts";
import { postsFor, toolCall } from "../../console/src/mcp/requests.ts";
import { sharedAccount } from "../support/account.js";
import { until } from "../support/peer.js";
import { open } from "../support/wire.js";

const server = sharedAccount();

test("the console's own posts reach each case, or say that they cannot", async () => {
  // A control has no fault, so its healthy answer misleads nobody.
  const cases = (await server.api.scenarios()).flatMap(({ cases, quickParams }) =>
    cases.filter(({ isControl }) => !isControl).map(({ id }) => [id, quickParams]),
  );
  async function misses([id, params]) {
    const run = await server.arm(id, params);
    if (beyondPosts(run.script)) return [];
    const session = {};
    for (const post of postsFor(run.script, toolCall(run.script), "test", callsFor(run.script))) {
      const sent = open(run.url, { headers: { ...post.headers, ...session }, body: post.body });
      await until(async () => sent.ending !== null || (await run.reached()));
      const { "mcp-session-id": given } = sent.headers;
      if (given) session["mcp-session-id"] = given;
      if (await run.reached()) return run.end().then(() => []);
    }
    return [id];
  }
  expect((await pMap(cases, misses, { concurrency: 8 })).flat()).toEqual([]);
});
