// What passes between a client and a user's server, for each kind of both.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { stdioPeer } from "../support/channel-peer.js";
import { ERAS, until } from "../support/peer.js";
import { connect, SDKS } from "../support/sdk-clients.js";
import { onCall, start } from "../support/server.js";
import { fixture, shopAt, textOf } from "./support.js";

const KINDS = ["stdio", "http"].flatMap((transport) => ERAS.map((era) => [era, transport]));

describe.each(KINDS)("in front of a %s server on %s", (era, transport) => {
  let [server, shop] = [];
  beforeAll(async () => {
    if (transport === "http") shop = await shopAt(era);
    server = await start({ upstream: shop?.url ?? { command: fixture("shop.js", "stdio", era) } });
  });
  afterAll(() => server.stop().then(shop?.stop));

  async function state() {
    const peer = (await server.arm("baseline")).peer();
    return (await peer.call({ name: "state" })).report;
  }

  describe.each(SDKS)("$name", (sdk) => {
    test("gets its lists, instructions, results and errors, and nothing of Misfire's", async () => {
      const run = await server.arm("baseline");
      const client = await connect(sdk, run.url);
      expect(client.getServerVersion()).toMatchObject({ name: "shop", version: "3.1" });
      expect(client.getInstructions()).toBe("Prices are in {{cents}}.");
      const names = (items) => items.map(({ name }) => name).filter((it) => it !== "grown");
      expect(names((await client.listTools()).tools)).toEqual([
        "add",
        "state",
        "ship",
        "order",
        "confirm",
        "grow",
      ]);
      expect(names((await client.listResources()).resources)).toEqual(["prices", "vault"]);
      expect(names((await client.listPrompts()).prompts)).toEqual(["greet"]);

      const sum = await client.callTool({ name: "add", arguments: { a: 2, b: 3 } });
      expect(sum).toMatchObject({ content: [{ text: "5" }], structuredContent: { sum: 5 } });
      expect(textOf(await client.callTool({ name: "ship", arguments: { to: "Köln" } }))).toBe(
        "to Köln",
      );
      const echoed = await client.getPrompt({ name: "greet", arguments: { who: "{{url}}" } });
      expect(echoed.messages[0].content.text).toBe("Greet {{url}}");
      expect((await client.readResource({ uri: "shop://prices" })).contents[0].text).toBe("Tea: 3");
      await expect(client.readResource({ uri: "shop://vault" })).rejects.toMatchObject({
        code: 4030,
        data: { until: "Monday" },
      });
      for (const name of ["unlisted", "constructor"])
        await expect(client.callTool({ name })).rejects.toMatchObject({ code: -32602 });
      expect(await run.facts()).toMatchObject({ executions: 3, faults: 0, mistakes: {} });
    });

    test("is asked its own question, while another run's client is asked another", async () => {
      const asked = [];
      const takeTurns = era === "legacy" && transport === "stdio";
      const confirm = async (item) => {
        const run = await server.arm("baseline");
        const elicit = async ({ params }) => {
          asked.push(params.message);
          // The first is still thinking when the second is asked.
          await until(() => takeTurns || asked.length === 2);
          return { action: "accept", content: { note: `for ${params.message}` } };
        };
        const client = await connect(sdk, run.url, { elicit });
        const text = textOf(await client.callTool({ name: "confirm", arguments: { item } }));
        const { executions, questions, answers, mistakes } = await run.facts();
        return [text, executions, questions, answers, mistakes];
      };
      const first = confirm("tea");
      await until(() => asked.length === 1);
      // A legacy command's question names no request, so two runs must take turns.
      if (takeTurns) await first;
      expect(await Promise.all([first, confirm("jam")])).toEqual([
        ["tea: accept for tea", 1, 1, 1, {}],
        ["jam: accept for jam", 1, 1, 1, {}],
      ]);
    });
  });

  describe.each(ERAS)("a %s client", (own) => {
    async function opened(...arming) {
      const run = await server.arm(...arming);
      const peer = run.peer(own);
      await peer.open();
      return { run, peer };
    }
    const order = (item, steps) => ({
      name: "order",
      arguments: { item, steps },
      _meta: { progressToken: "p" },
    });

    test("gets progress under its own token, and its cancellation arrives", async () => {
      const { run, peer } = await opened("baseline");
      const { messages } = await peer.call(order("tea", 2));
      expect(messages.map(({ params, result }) => params ?? textOf(result))).toEqual([
        { progressToken: "p", progress: 1, total: 2 },
        { progressToken: "p", progress: 2, total: 2 },
        "Ordered tea",
      ]);
      const before = await state();
      const call = peer.beginCall(order("never", 0));
      await until(async () => (await state()).began > before.began);
      if (own === "modern") call.close();
      else await peer.notify("notifications/cancelled", { requestId: call.id });
      await until(async () => (await state()).cancelled > before.cancelled);
      await expect
        .poll(run.facts)
        .toMatchObject({ executions: 2, cancelled: true, dueExecutions: 0 });
    });

    test("loses an answer only once the work is done, though progress came first", async () => {
      const { peer } = await opened(onCall({ effect: "cut", at: "ran" }));
      const item = `lost by ${own}`;
      expect((await peer.call(order(item, 3))).ending).toBe("no_headers");
      expect((await state()).orders.filter((it) => it === item)).toEqual([item]);
    });

    test("that cannot be asked is not, and the server is told", async () => {
      const { run, peer } = await opened("baseline");
      const { messages } = await peer.call({ name: "confirm", arguments: { item: "tea" } });
      expect(messages).toHaveLength(1);
      expect(JSON.stringify(messages)).toContain(
        "has not declared that it takes elicitation/create",
      );
      expect((await run.facts()).questions).toBe(0);
    });

    test("on stdio gets each of many calls its own answer", async () => {
      const peer = stdioPeer(await server.arm("baseline"), own);
      onTestFinished(() => peer.close());
      await peer.open();
      const sums = [1, 2, 3, 3, 4].map((a) => peer.call({ name: "add", arguments: { a, b: 10 } }));
      expect((await Promise.all(sums)).map(({ result }) => textOf(result))).toEqual([
        "11",
        "12",
        "13",
        "13",
        "14",
      ]);
    });
  });

  test("a change of its list reaches the listeners of every run", async () => {
    const peers = await Promise.all(
      ERAS.map(async (own) => (await server.arm("baseline")).peer(own)),
    );
    await Promise.all(peers.map((peer) => peer.open()));
    const streams = peers.map((peer) => peer.listen());
    await until(() => streams.every(({ status }) => status === 200));
    await peers[0].call({ name: "grow" });
    const changed = ({ method }) => method === "notifications/tools/list_changed";
    await until(() => streams.every(({ messages }) => messages.some(changed)));
    expect((await peers[1].request("tools/list")).json.result.tools.at(-1).name).toBe("grown");
    for (const stream of streams) stream.close();
  });
});
