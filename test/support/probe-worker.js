// The built Worker, with a probe between it and its real bindings. Through /probe a test can
// make a store fail, move the clock, and count what the stores were asked to do.
import worker, { AccountObject as RealAccountObject } from "./index.js";

const world = {
  d1: "up",
  kv: "up",
  clockAheadMs: 0,
  longTimersMs: null,
  idleTimersMs: null,
  unwritable: null,
};
const freshCounts = () => ({
  d1Queries: 0,
  d1RowsRead: 0,
  d1RowsWritten: 0,
  kvReads: 0,
  kvWrites: [],
  storageWrites: 0,
  alarms: 0,
  starts: 0,
});
let counts = freshCounts();

const now = Date.now;
Date.now = () => now() + world.clockAheadMs;

const timer = globalThis.setTimeout;
const shortened = (ms) =>
  (ms >= 600_001 && world.longTimersMs) || (ms === 20_000 && world.idleTimersMs);
globalThis.setTimeout = (callback, ms) => timer(callback, shortened(ms) || ms);

/** "down" fails before the operation. "deaf" lets it happen, and loses the answer. */
async function attempt(store, operation) {
  if (world[store] === "down") throw new Error(`Probe: ${store} is down`);
  const result = await operation();
  if (world[store] === "deaf") throw new Error(`Probe: ${store} lost the answer`);
  return result;
}

function probedStatement(statement) {
  const all = () =>
    attempt("d1", async () => {
      const result = await statement.all();
      counts.d1Queries += 1;
      counts.d1RowsRead += result.meta.rows_read;
      counts.d1RowsWritten += result.meta.rows_written;
      return result;
    });
  return {
    bind: (...values) => probedStatement(statement.bind(...values)),
    run: all,
    all,
    raw: async () => (await all()).results.map(Object.values),
  };
}

function probed(env) {
  const write = (key, operation) => {
    counts.kvWrites.push({ key, at: now() });
    return attempt("kv", operation);
  };
  return {
    ...env,
    DB: { prepare: (query) => probedStatement(env.DB.prepare(query)) },
    CONFIG: {
      get(key) {
        counts.kvReads += 1;
        return attempt("kv", () => env.CONFIG.get(key));
      },
      put: (key, value) => write(key, () => env.CONFIG.put(key, value)),
      delete: (key) => write(key, () => env.CONFIG.delete(key)),
    },
  };
}

export class AccountObject extends RealAccountObject {
  constructor(state, env) {
    super(state, probed(env));
    counts.starts += 1;
    const { kv, sql } = state.storage;
    const watch = (store, name, isWrite = () => true) => {
      const real = Object.getPrototypeOf(store)[name];
      store[name] = (keyOrQuery, ...rest) => {
        if (isWrite(keyOrQuery)) {
          if (world.unwritable && keyOrQuery.includes(world.unwritable))
            throw new Error("Probe: database or disk is full: SQLITE_FULL");
          counts.storageWrites += 1;
        }
        return real.call(store, keyOrQuery, ...rest);
      };
    };
    watch(kv, "put");
    watch(kv, "delete");
    watch(sql, "exec", (query) => !query.startsWith("select"));
  }

  alarm() {
    counts.alarms += 1;
    return super.alarm();
  }

  async probe({ put = {}, ring, reset }) {
    if (reset) this.ctx.abort("Probe: reset");
    for (const [key, value] of Object.entries(put)) this.ctx.storage.kv.put(key, value);
    if (ring) await super.alarm();
    return {
      keys: Array.from(this.ctx.storage.kv.list(), ([key]) => key),
      bytes: this.ctx.storage.sql.databaseSize,
      queued: this.ctx.storage.sql.exec("select count(*) as n from outbox").one().n,
      openSockets: this.ctx.getWebSockets().filter((it) => it.readyState === WebSocket.OPEN).length,
      alarmAt: await this.ctx.storage.getAlarm(),
    };
  }
}

export default {
  async fetch(request, env, context) {
    if (new URL(request.url).pathname !== "/probe")
      return worker.fetch(request, probed(env), context);
    const { account, storage, ...changes } = await request.json();
    if (account) {
      const stub = env.ACCOUNTS.getByName(account);
      return Response.json(await stub.probe(storage).catch(({ message }) => ({ message })));
    }
    Object.assign(world, changes);
    const taken = counts;
    counts = freshCounts();
    return Response.json(taken);
  },
  scheduled: (event, env) => worker.scheduled(event, probed(env)),
};
