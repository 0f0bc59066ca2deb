import { asObject, type JsonObject, tryParse } from "../../../core/json.ts";
import { withPlainNumbers } from "../../../core/numbers.ts";
import { UserError } from "../../errors.ts";
import type { Connection } from "../../servers/connection.ts";
import { type CheckAttempt, type Tried, timeoutOf } from "../bar.ts";
import { type BadArguments, badArgumentsFor } from "./bad-arguments.ts";
import type { GateOf } from "./config.ts";
import {
  type Callable,
  callable,
  connect,
  describeReply,
  isCleanError,
  isListingOnly,
  noteUncalled,
  probe,
  toolsOf,
} from "./probe.ts";
import { compile, type Validate, withoutFormats } from "./schemas.ts";

/** Each costs a whole timeout. */
const MAX_HANGS = 3;
const FITS_ALL: Validate = () => undefined;

type Check = GateOf<"adversarial">;

interface Verdict {
  observed: "error" | "success" | "accepted" | "crash" | "hang";
  failure?: string;
  durationMs: number;
}

/** Bad arguments get a clean error, and none brings the server down. */
export const adversarial = (check: Check): Promise<Tried> => new AdversarialGate(check).run();

class AdversarialGate {
  readonly #check: Check;
  readonly #attempts: CheckAttempt[] = [];
  readonly #notes: string[] = [];
  #connection: Connection | undefined;
  /** Ends the call under way, when the server says that it could not read a request. */
  #unreadable = new AbortController();

  constructor(check: Check) {
    this.#check = check;
  }

  async run(): Promise<Tried> {
    try {
      const listed = await toolsOf(await this.#connected(), this.#check);
      const calls = callable(listed, this.#check.tools);
      if (calls.length === 0)
        return {
          attempts: [],
          skipped: isListingOnly(this.#check.tools)
            ? "tools is empty, so nothing may be called."
            : "No tool is marked read-only without being marked destructive or open-world. Name those that may be called in tools.",
        };
      const stop = await this.#attackAll(calls);
      const notes = [...this.#notes, ...noteUncalled(listed, calls)];
      return { attempts: this.#attempts, reasons: stop ? [stop] : [], notes };
    } finally {
      await this.#connection?.close();
    }
  }

  /** Says why it stopped early, if it did. */
  async #attackAll(calls: Callable[]): Promise<string | undefined> {
    try {
      for (const call of calls) {
        const validate = this.#validatorOf(call);
        const seed = `${this.#check.seed} ${call.name}`;
        for (const bad of badArgumentsFor(call.tool.inputSchema, call.arguments, validate, seed)) {
          await this.#attack(call, bad, validate);
          if (this.#attempts.filter(({ stalled }) => stalled).length === MAX_HANGS)
            return `The gate stopped after ${MAX_HANGS} hangs.`;
        }
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return `The gate stopped, since the server did not come back. ${error.message}`;
    }
  }

  /** Without arguments that are known to be sound, it cannot be said that a change broke them. */
  #validatorOf({ tool, name, arguments: args }: Callable): Validate {
    const only = `${name} is held only to not crashing or hanging`;
    try {
      const validate = compile(withoutFormats(tool.inputSchema));
      if (validate(withPlainNumbers(args)) === undefined)
        return (value) => validate(withPlainNumbers(value));
      this.#notes.push(`${only}. Give arguments that fit its schema in tools.`);
    } catch {
      this.#notes.push(`${only}, since its inputSchema does not compile.`);
    }
    return FITS_ALL;
  }

  /** Tries the largest size. If that fails, it goes up from the least by doubling, and then halves the gap. */
  async #attack(call: Callable, bad: BadArguments, validate: Validate) {
    const tryAt = (size: number) => this.#try(call, bad.make(size), validate);
    let [passes, fails, verdict] = [0, bad.most, await tryAt(bad.most)];
    const index = this.#attempts.length;
    const keep = () => {
      const { observed, failure, durationMs } = verdict;
      const unmet = failure ? [`${call.name}, ${bad.describe(fails)}: ${failure}`] : [];
      this.#attempts[index] = { observed, unmet, durationMs, stalled: observed === "hang" };
    };
    keep();
    while (verdict.failure && fails - passes > 1) {
      const doubled = Math.max(1, 2 * passes);
      // To halve the gap below a hang would take many timeouts.
      if (doubled >= fails && verdict.observed === "hang") return;
      const size = doubled < fails ? doubled : (passes + fails) >> 1;
      const next = await tryAt(size);
      if (next.failure) [fails, verdict] = [size, next];
      else passes = size;
      keep();
    }
  }

  async #try({ tool, name }: Callable, args: JsonObject, validate: Validate): Promise<Verdict> {
    const connection = await this.#connected();
    const timeout = timeoutOf(this.#check);
    this.#unreadable = new AbortController();
    const { signal } = this.#unreadable;
    const reply = await probe(connection, () =>
      connection.request("tools/call", { name, arguments: args }, { timeout, signal }, tool),
    );
    const { durationMs } = reply;
    const refused = signal.aborted || isCleanError(reply);
    const answered = refused || reply.outcome === "success";
    // A server may answer, and die a moment later.
    const last = answered
      ? await probe(connection, () => connection.request("tools/list", {}, { timeout }))
      : reply;
    if (!answered || last.outcome !== "success") {
      this.#connection = undefined;
      await connection.close();
      const failure = `${answered ? "the next request" : "it"} got ${describeReply(last)}`;
      return { observed: last.outcome === "timeout" ? "hang" : "crash", failure, durationMs };
    }
    if (refused) return { observed: "error", durationMs };
    if (validate(args) === undefined) return { observed: "success", durationMs };
    return {
      observed: "accepted",
      failure: "it got a success, though that breaks the inputSchema",
      durationMs,
    };
  }

  async #connected(): Promise<Connection> {
    const onLine = (line: string) => {
      const { id = null, error } = asObject(tryParse(line));
      if (id === null && asObject(error).code !== undefined) this.#unreadable.abort();
    };
    this.#connection ??= await connect(this.#check, { onLine });
    return this.#connection;
  }
}
