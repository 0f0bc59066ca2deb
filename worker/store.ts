/**
 * Typed records under one key prefix, in a Durable Object's SQLite storage. Reads and writes
 * are synchronous, writes made together commit together, and the runtime holds back every
 * response until they are on disk.
 */
export class Store<T = never> {
  constructor(
    private readonly kv: SyncKvStorage,
    private readonly prefix = "",
    private readonly gate = { open: true },
  ) {}

  /** The records under a longer prefix. */
  within<U = never>(name: string): Store<U> {
    return new Store<U>(this.kv, `${this.prefix}${name}:`, this.gate);
  }

  get(key: string): T | undefined {
    return this.kv.get<T>(this.prefix + key);
  }

  put(key: string, value: T): void {
    if (this.gate.open) this.kv.put(this.prefix + key, value);
  }

  delete(key: string): void {
    if (this.gate.open) this.kv.delete(this.prefix + key);
  }

  /** In the order of their keys. */
  list(options: { limit?: number; reverse?: boolean } = {}): [key: string, value: T][] {
    return Array.from(this.kv.list<T>({ ...options, prefix: this.prefix }), ([key, value]) => [
      key.slice(this.prefix.length),
      value,
    ]);
  }

  clear(): void {
    for (let page = this.list({ limit: 1000 }); page.length > 0 && this.gate.open; ) {
      for (const [key] of page) this.delete(key);
      page = this.list({ limit: 1000 });
    }
  }

  /** From now on this store and all made from it ignore writes, so late work brings nothing back. */
  close(): void {
    this.gate.open = false;
  }
}

/** A number as a key that sorts in numeric order. */
export const numberKey = (value: number) => String(value).padStart(12, "0");
