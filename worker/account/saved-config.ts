import { figure, limits, MINUTE_MS } from "../../core/limits.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import { Problem } from "../../core/problem.ts";
import type { Arming, Script } from "../script/schema.ts";
import type { Store } from "../store.ts";
import { storageDown } from "./refusals.ts";

/** KV takes one write a second for a key. */
const WRITE_INTERVAL_MS = 1100;
/** KV may serve an old value for a minute or more after a write. */
const SETTLE_MS = 2 * MINUTE_MS;
const SCENARIO = "scenario";
const SCRIPT = "script:";

/** What a KV value holds. `format` is there for the day that it has to change. */
interface Saved<T> {
  format: 1;
  value: T;
}

interface Pending {
  /**
   * Null deletes the key. It is kept as UTF-8, since a string can take twice the room, and a large
   * one would then not fit. The first release kept the string.
   */
  text: Uint8Array | string | null;
  written: boolean;
  /** When the key was last sent to KV, with this text or an earlier one. */
  sentAt: number;
}

/**
 * The account's saved scenario and its own scripts, which live in KV. A write stays pending
 * here, and wins over KV, until KV is seen to serve it: a save applies at once, and outlasts
 * an outage.
 */
export class SavedConfig {
  /** Which keys exist, and since when. KV's own listing lags as its reads do. */
  readonly #index: Store<number>;
  readonly #pending: Store<Pending>;

  constructor(
    store: Store,
    private readonly kv: KVNamespace,
    private readonly prefix: string,
    private readonly wake: () => void,
  ) {
    this.#index = store.within("index");
    this.#pending = store.within("pending");
  }

  scenario(): Promise<Arming | undefined> {
    return this.#read(SCENARIO);
  }

  saveScenario(arming: Arming): void {
    this.#write(SCENARIO, arming);
  }

  scripts(): { name: string; savedAt: number }[] {
    return this.#index
      .list()
      .filter(([key]) => key.startsWith(SCRIPT))
      .map(([key, savedAt]) => ({ name: key.slice(SCRIPT.length), savedAt }));
  }

  script(name: string): Promise<Script | undefined> {
    return this.#read(SCRIPT + name);
  }

  saveScript(name: string, script: Script): void {
    if (!this.#index.get(SCRIPT + name) && this.scripts().length >= limits.savedScripts) {
      const message = `An account keeps ${figure(limits.savedScripts)} scripts. Delete one first.`;
      throw new Problem(409, "too_many_scripts", message);
    }
    this.#write(SCRIPT + name, script);
  }

  deleteScript(name: string): void {
    this.#write(SCRIPT + name, undefined);
  }

  /** Every KV key that may hold something of this account. */
  kvKeys(): string[] {
    const keys = [...this.#index.list(), ...this.#pending.list()].map(([key]) => this.prefix + key);
    return [...new Set(keys)];
  }

  /** Does what is due for each pending write, and says when to call again. */
  async sync(): Promise<number> {
    for (const [key] of this.#pending.list()) {
      const pending = this.#pending.get(key);
      if (!pending || dueAt(pending) > Date.now()) continue;
      if (pending.written) await this.#confirm(key, pending);
      else await this.#send(key, pending);
    }
    return Math.min(...this.#pending.list().map(([, pending]) => dueAt(pending)));
  }

  async #send(key: string, pending: Pending) {
    const text = textOf(pending);
    this.#pending.put(key, { ...pending, sentAt: Date.now() });
    await (text === null
      ? this.kv.delete(this.prefix + key)
      : this.kv.put(this.prefix + key, text));
    const latest = this.#pending.get(key) ?? pending;
    this.#pending.put(key, { ...latest, written: textOf(latest) === text, sentAt: Date.now() });
  }

  async #confirm(key: string, pending: Pending) {
    const served = await this.kv.get(this.prefix + key);
    if (!this.#pending.get(key)?.written) return;
    if (served === textOf(pending)) this.#pending.delete(key);
    else this.#pending.put(key, { ...pending, written: false });
  }

  #write(key: string, value: unknown) {
    if (value === undefined) this.#index.delete(key);
    else this.#index.put(key, Date.now());
    const saved: Saved<unknown> = { format: 1, value };
    const text = value === undefined ? null : new TextEncoder().encode(JSON.stringify(saved));
    this.#pending.put(key, { text, written: false, sentAt: this.#pending.get(key)?.sentAt ?? 0 });
    this.wake();
  }

  async #read<T>(key: string): Promise<T | undefined> {
    if (!this.#index.get(key)) return undefined;
    const text =
      textOf(this.#pending.get(key)) ??
      (await this.kv.get(this.prefix + key).catch(() => {
        throw storageDown("The saved config's store, KV,");
      }));
    const saved: Saved<T> | null = parseAsWritten(text ?? "null");
    return saved?.value;
  }
}

function textOf(pending: Pending | undefined): string | null {
  const text = pending?.text ?? null;
  return text instanceof Uint8Array ? new TextDecoder().decode(text) : text;
}

const dueAt = ({ written, sentAt }: Pending) => sentAt + (written ? SETTLE_MS : WRITE_INTERVAL_MS);
