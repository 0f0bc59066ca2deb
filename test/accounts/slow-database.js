import { join } from "node:path";
import { Response } from "miniflare";

/** The built Worker, in whose accounts every write to D1 first waits for the GATE binding. */
const ENTRY = `
import { AccountObject as Account } from "./index.js";
export { default } from "./index.js";

const gated = (statement, gate) => ({
  bind: (...values) => gated(statement.bind(...values), gate),
  run: () => gate.fetch("http://gate/").then(() => statement.run()),
});

export class AccountObject extends Account {
  constructor(state, env) {
    const prepare = (sql) =>
      sql.startsWith("insert") ? gated(env.DB.prepare(sql), env.GATE) : env.DB.prepare(sql);
    super(state, { ...env, DB: { prepare } });
  }
}`;

/** The real D1, with a way to keep a write on its way there for as long as a test likes. */
export class SlowDatabase {
  /** Writes that are being held. */
  waiting = 0;
  #gate;

  hold() {
    this.#gate = Promise.withResolvers();
  }

  release() {
    this.#gate.resolve();
  }

  /** For `start`. */
  adjust = (options) => ({
    ...options,
    modules: [
      { type: "ESModule", path: join(options.modulesRoot, "gated.js"), contents: ENTRY },
      ...options.modules,
    ],
    serviceBindings: { ...options.serviceBindings, GATE: () => this.#pass() },
  });

  async #pass() {
    this.waiting += 1;
    await this.#gate?.promise;
    this.waiting -= 1;
    return new Response(null, { status: 204 });
  }
}
