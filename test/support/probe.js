import { readFileSync } from "node:fs";
import { join } from "node:path";

const contents = readFileSync(join(import.meta.dirname, "probe-worker.js"), "utf8");

/** For `start`: runs the built Worker inside probe-worker.js. */
export const withProbe = (options) => ({
  ...options,
  modules: [
    { type: "ESModule", path: join(options.modulesRoot, "probe.js"), contents },
    ...options.modules,
  ],
  handleStructuredLogs: (log) =>
    log.message.includes("Probe: ") || options.handleStructuredLogs(log),
});

/** The probe of a server that was started with it, for its owner's account. */
export async function probeOf(server) {
  const send = async (body) =>
    (await fetch(`${server.url}/probe`, { method: "POST", body: JSON.stringify(body) })).json();
  const account = (await server.api.me()).token.split("_")[1];
  const storage = (request = {}) => send({ account, storage: request });
  const evict = () =>
    server.miniflare.unsafeEvictDurableObject("misfire", "AccountObject", {
      name: account,
      webSockets: "hibernate",
    });
  const db = await server.miniflare.getD1Database("DB");

  return {
    /** Changes the world, and gives the counts since the last call. */
    set: (changes = {}) => send(changes),
    storage,
    evict,
    db,
    storedRows: () => db.prepare("select count(*) as n from observations").first("n"),

    /** Copies the newest row until the record has `count`. */
    async multiply(count) {
      const [{ seq }] = await server.api.observations();
      const columns =
        "generation, run_id, caller, scenario, http_method, method, phase, category, headers, outcome, faults, cancelled";
      await db
        .prepare(
          `with recursive n(i) as (select ?1 + 1 union all select i + 1 from n where i < ?2)
           insert into observations (seq, at, ${columns}) select i, at, ${columns} from n, observations where seq = ?1`,
        )
        .bind(seq, count)
        .run();
      const key = (await storage()).keys.find((key) => key.includes(":marks:"));
      await storage({ put: { [key]: { seq: count, cleared: 0, deleted: 0 } } });
      await evict();
    },
  };
}
