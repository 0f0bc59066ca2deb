import { expect } from "vitest";
import { until } from "../../support/peer.js";

/** Begins three calls, each once the one before it has arrived. */
async function three({ peer, run }) {
  const calls = [];
  for (const message of ["a", "b", "c"]) {
    calls.push(peer.beginCall({ arguments: { message } }));
    await until(async () => (await run.facts()).calls === calls.length);
  }
  return calls;
}

const waits = async (run) => (await run.calls()).map(({ durationMs }) => durationMs);
const atLeast = (ms) => expect.toSatisfy((given) => given >= ms);

export const concurrencyCases = {
  "concurrency.calls:out_of_order": {
    async check(context) {
      const calls = await Promise.all((await three(context)).map(({ done }) => done));
      expect(calls.map(({ report }) => report.message)).toEqual(["a", "b", "c"]);
      expect(await waits(context.run)).toEqual([atLeast(600), atLeast(300), expect.any(Number)]);
      expect((await context.run.calls())[2].faults).toEqual([]);
    },
  },
  "concurrency.calls:one_fails": {
    async check(context) {
      const [first, ...others] = await Promise.all((await three(context)).map(({ done }) => done));
      expect([first.status, first.json.error.code]).toEqual([500, -32603]);
      expect(others.map(({ report }) => report.message)).toEqual(["b", "c"]);
      expect(await waits(context.run)).toEqual([atLeast(200), atLeast(700), atLeast(700)]);
    },
  },
  "concurrency.calls:late_sibling": {
    async check(context) {
      const [first, ...others] = await three(context);
      for (const { done } of others) expect((await done).status).toBe(200);
      const [late, fourth] = await Promise.all([first.done, context.peer.call()]);
      expect([late.report.message, late.endedAt, fourth.endedAt]).toEqual([
        "a",
        atLeast(3990),
        atLeast(1490),
      ]);
    },
  },
  "concurrency.calls:id_collision": {
    era: "legacy",
    async check({ peer, run }) {
      await peer.notify("notifications/initialized");
      const call = peer.beginCall({}, { id: 77 });
      await until(() => call.messages.length > 0);
      expect(call.messages).toEqual([{ jsonrpc: "2.0", id: 77, method: "ping" }]);
      await peer.reply(77, {});
      expect((await call.done).json).toMatchObject({ id: 77, result: { content: [{}] } });
      expect(await run.calls()).toMatchObject([{ outcome: "result" }]);
      expect((await run.facts()).mistakes).toEqual({});
    },
  },
};
