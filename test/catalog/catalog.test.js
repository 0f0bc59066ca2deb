import { globSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { ERAS } from "../support/peer.js";
import { schemaErrors } from "./sdk-schemas.js";

/**
 * What each case must do on the wire, written from its description and not from its script. The
 * tables are the exports of cases/ whose names end in "Cases".
 *
 *   era           the one era that it serves, if not both
 *   params        beside its kind
 *   capabilities  that the client declares
 *   opens         false if the check makes the opening itself
 *   event         the check is given the first call, and the second must be healthy
 *   row           what the record must say of that first call
 *   check         the assertions
 */
const tables = Object.values(import.meta.glob("./cases/*.js", { eager: true })).flatMap((file) =>
  Object.entries(file).flatMap(([name, table]) => (name.endsWith("Cases") ? [table] : [])),
);
const CASES = Object.assign({}, ...tables);

const REVISIONS = { modern: "2026-07-28", legacy: "2025-11-25" };
const server = sharedAccount();
let catalog;
const scenarios = async () => (catalog ??= server.api.scenarios());

test("the table has every case in the catalog, and no other", async () => {
  // mixes.test.js has the mixes.
  const all = (await scenarios()).filter(({ id }) => id !== "mixed");
  expect(Object.keys(CASES).sort()).toEqual(
    all.flatMap(({ cases }) => cases.map(({ id }) => id)).sort(),
  );
});

test("no scenario is named outside its definition", async () => {
  const engine = globSync("worker/{account,oauth,protocol,record,script,server}/**/*.ts");
  const source = engine.map((file) => readFileSync(file, "utf8")).join("\n");
  expect(engine.length).toBeGreaterThan(40);
  expect(
    (await scenarios()).map(({ id }) => id).filter((id) => new RegExp(`["'\`]${id}`).test(source)),
  ).toEqual([]);
});

test("a client that reads only the first page has not reached its duplicate", async () => {
  const run = await server.arm("catalog.pagination", { kind: "duplicate_page" });
  await run.peer().request("tools/list");
  await run.peer().request("tools/list");
  expect(await run.reached()).toBe(false);
});

test("with the parameters of a sweep, three requests are enough to reach http.flaky", async () => {
  const { quickParams } = (await scenarios()).find(({ id }) => id === "http.flaky");
  const run = await server.arm("http.flaky", quickParams);
  const peer = run.peer();
  const answers = [await peer.open(), await peer.request("tools/list"), await peer.call()];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 503]);
});

// channels.test.js runs the others.
const overHttp = Object.entries(CASES).filter(([id]) => !/^(stdio|sse)\./.test(id));

describe.concurrent.each(overHttp)(
  "%s",
  (id, { era: only, params, capabilities, opens = true, event, row, check }) => {
    const [scenario, kind] = id.split(":");

    test.each(only ? [only] : ERAS)("on the %s wire", async (era) => {
      const run = await server.arm(scenario, { ...(kind && { kind }), ...params });
      const peer = run.peer(era, { capabilities });
      if (opens) expect((await peer.open()).json.result).toHaveProperty("capabilities");
      const call = event && (await peer.call({ _meta: { progressToken: "token" } }));
      await check({ run, peer, era, call, server });

      if (event) {
        expect((await run.calls())[0]).toMatchObject(row);
        const next = await peer.call({ arguments: { message: "again" } });
        expect(next.report).toMatchObject({ scenarioId: scenario, message: "again" });
        expect((await run.calls()).at(-1)).toMatchObject({
          status: 200,
          outcome: "result",
          faults: [],
        });
      }
      expect(await run.reached()).toBe(true);

      const { cases } = (await scenarios()).find((info) => info.id === scenario);
      const { legality } = cases.find((each) => each.id === id);
      expect(Object.hasOwn(legality, REVISIONS[era])).toBe(true);
      if (legality[REVISIONS[era]] === "legal")
        expect(peer.exchanges.flatMap((each) => schemaErrors(each, era))).toEqual([]);
      await run.end();
    });

    if (only) {
      test("turns the other era away, and keeps its fault for the right one", async () => {
        const run = await server.arm(scenario, kind && { kind });
        const tokens = run.script.server.oauth && (await (await discover(run.url)).signIn());
        const headers = tokens && { authorization: `Bearer ${tokens.access_token}` };
        const other = run.peer(
          ERAS.find((era) => era !== only),
          { headers },
        );
        const { faults } = await run.facts();
        expect([(await other.open()).status, (await other.call()).status]).toEqual([400, 400]);
        expect([faults, (await run.facts()).faults]).toEqual(tokens ? [1, 1] : [0, 0]);
      });
    }

    if (event) {
      test("strikes the calls that onInvocation and times choose", async () => {
        const chosen = { ...(kind && { kind }), ...params, onInvocation: 2, times: 2 };
        const run = await server.arm(scenario, chosen);
        const peer = run.peer(only, { capabilities });
        await peer.open();
        for (let i = 0; i < 4; i++) await peer.call();
        const struck = (await run.calls()).map(({ faults }) => faults.length > 0);
        expect(struck).toEqual([false, true, true, false]);
      });
    }
  },
);
