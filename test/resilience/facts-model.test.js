// Random clients against random scripts, beside a model that knows only what those clients did.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { until } from "../support/peer.js";
import { settings } from "../support/properties.js";

const server = sharedAccount();
const among = fc.constantFrom;
const TOOLS = ["order", "refund"];

/** What each effect does to a call, written from docs/scripts.md. */
const EFFECTS = {
  unavailable: { script: { effect: "reply", status: 503 }, replaces: true, fails: true },
  lost: {
    script: { effect: "reply", status: 502, execute: true },
    replaces: true,
    runs: true,
    fails: true,
  },
  error: { script: { effect: "error" }, replaces: true, fails: true },
  toolError: { script: { effect: "edit", set: { "/result/isError": true } }, fails: true },
  cut: { script: { effect: "cut", at: "response", how: "abort" }, fails: true },
  slow: { script: { effect: "wait", ms: 2 } },
  idle: { script: { effect: "edit", remove: ["/nothing"] }, idle: true },
};

/**
 * Holds a call open until the test answers its ping, so that calls overlap, and are given up on,
 * at known points and not by timing. `_meta` does not make it another call.
 */
const GATE = {
  when: { params: { "/_meta/gated": true }, times: "always" },
  do: [
    {
      effect: "inject",
      force: true,
      awaitReply: true,
      message: { method: "ping", params: { call: "{{invocation}}" } },
    },
  ],
};

const rules = fc.array(
  fc.record({
    name: among(undefined, ...TOOLS),
    nth: fc.integer({ min: 1, max: 3 }),
    times: among(1, 2, 4, "always"),
    effect: among(...Object.keys(EFFECTS)),
  }),
  { maxLength: 3 },
);
const call = { client: among(0, 1), tool: among(...TOOLS), sku: among("A", "A", "B") };
const moves = fc.array(
  fc.oneof(
    fc.record({ move: among("call"), ...call }),
    fc.record({ move: among("overlap"), ...call, copies: fc.integer({ min: 1, max: 3 }) }),
    fc.record({ move: among("release", "hangUp", "cancel"), which: fc.nat(5) }),
    fc.record({ move: among("resend"), which: fc.nat(5) }),
  ),
  { minLength: 6, maxLength: 16 },
);
/** Two clients that are told apart by their sessions alone, or by their user agents alone. */
const clients = among(
  { sessions: true, eras: ["legacy", "legacy"] },
  { sessions: false, eras: ["legacy", "modern"] },
  { sessions: false, eras: ["modern", "modern"] },
);

class Model {
  facts = {
    calls: 0,
    executions: 0,
    repeatedExecutions: 0,
    retries: 0,
    faults: 0,
    hangUps: 0,
    cancelNotices: 0,
    cancelled: false,
    tools: {},
  };
  calls = [];
  /** Failed or given up on, and not yet sent again, oldest first. */
  failed = [];

  constructor(rules) {
    this.rules = rules.map((rule) => ({ ...rule, matched: 0, fired: 0 }));
  }

  arrive({ client, tool, sku }, gated) {
    const effects = this.rules
      .filter((rule) => this.fires(rule, tool))
      .map(({ effect }) => EFFECTS[effect]);
    const replacing = effects.find(({ replaces }) => replaces);
    const earlier = this.failed.find(
      (it) => it.client === client && it.tool === tool && it.sku === sku,
    );
    this.failed = this.failed.filter((it) => it !== earlier);
    const executed = !replacing || replacing.runs === true;
    const made = {
      client,
      tool,
      sku,
      executed,
      earlier,
      ran: executed || earlier?.ran,
      fails: effects.some(({ fails }) => fails),
      cancelled: false,
    };

    this.count(tool, "calls");
    if (executed) this.count(tool, "executions");
    if (executed && earlier?.ran) this.count(tool, "repeatedExecutions");
    if (earlier) this.facts.retries += 1;
    if (gated || effects.some(({ idle }) => !idle)) this.facts.faults += 1;
    this.calls.push(made);
    return made;
  }

  answer(made) {
    if (made.fails) this.failed.push(made);
  }

  giveUp(made, fact) {
    this.facts[fact] += 1;
    this.facts.cancelled = made.cancelled = true;
    this.failed.push(made);
  }

  fires(rule, tool) {
    if (rule.name !== undefined && rule.name !== tool) return false;
    rule.matched += 1;
    const fires = rule.matched >= rule.nth && (rule.times === "always" || rule.fired < rule.times);
    if (fires) rule.fired += 1;
    return fires;
  }

  count(tool, fact) {
    this.facts.tools[tool] ??= { calls: 0, executions: 0, repeatedExecutions: 0 };
    this.facts.tools[tool][fact] += 1;
    this.facts[fact] += 1;
  }
}

async function play(run, peers, model, moves) {
  const open = [];
  const begin = ({ client, tool, sku }, gated) =>
    peers[client].beginCall({ name: tool, arguments: { sku }, _meta: { gated } });
  const pingOf = ({ events }) => JSON.parse(events[0].data);

  for (const step of moves) {
    const again = step.move === "resend" && model.failed[step.which % model.failed.length];
    if (step.move === "call" || again) {
      await begin(again || step, false).done;
      model.answer(model.arrive(again || step, false));
    } else if (step.move === "overlap") {
      const sent = Array.from({ length: step.copies }, () => begin(step, true));
      await until(() => sent.every(({ events }) => events.length > 0));
      sent.sort((a, b) => pingOf(a).params.call - pingOf(b).params.call);
      for (const wire of sent) open.push({ wire, made: model.arrive(step, true) });
    } else if (step.move !== "resend" && open.length > 0) {
      const [{ wire, made }] = open.splice(step.which % open.length, 1);
      const peer = peers[made.client];
      if (step.move === "release") {
        // Only the legacy era has replies, so a modern call's gate is opened in that one.
        await (peer.era === "legacy" ? peer : run.peer("legacy")).reply(pingOf(wire).id, {});
        await wire.done;
        model.answer(made);
      } else if (step.move === "cancel" && peer.era === "legacy") {
        await peer.notify("notifications/cancelled", { requestId: wire.id });
        model.giveUp(made, "cancelNotices");
      } else {
        wire.close();
        model.giveUp(made, "hangUps");
      }
      await until(async () => (await run.facts()).openStreams === open.length);
    }
  }
}

test("the facts, the rules' counts and each row's retry are those of the model", async () => {
  const seen = { retries: 0, repeatedExecutions: 0, hangUps: 0, cancelNotices: 0 };
  const property = fc.asyncProperty(
    rules,
    clients,
    moves,
    async (rules, { sessions, eras }, moves) => {
      const run = await server.arm({
        server: { sessions, tools: TOOLS.map((name) => ({ name })) },
        rules: [
          ...rules.map(({ effect, ...when }) => ({
            when: { method: "tools/call", ...when },
            do: [EFFECTS[effect].script],
          })),
          GATE,
        ],
      });
      const peers = eras.map((era, index) =>
        run.peer(era, sessions ? {} : { headers: { "user-agent": `client/${index}` } }),
      );
      for (const peer of peers) await peer.open();
      const model = new Model(rules);
      await play(run, peers, model, moves);

      const { facts, rules: counts } = await server.api.run(run.id);
      const rows = await run.calls();
      await run.end();
      expect(facts).toMatchObject(model.facts);
      expect(counts.slice(0, -1)).toEqual(
        model.rules.map(({ matched, fired }) => ({ matched, fired })),
      );
      expect(rows).toMatchObject(
        model.calls.map(({ tool, executed, cancelled, earlier }) => ({
          name: tool,
          executed,
          cancelled,
          retryOf: earlier ? rows[model.calls.indexOf(earlier)].seq : null,
        })),
      );
      for (const fact of Object.keys(seen)) seen[fact] += facts[fact];
    },
  );
  await fc.assert(property, settings(40));
  // Or the generators have drifted to where the model says nothing.
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(5);
});
