/** Few enough that a page of the largest records fits in memory. */
const SCAN_PAGE = 16;

/**
 * Typed records under one key prefix, in a Durable Object's SQLite storage. Reads and writes
 * are synchronous, writes made together commit together, and the runtime holds back every
 * response until they are on disk.
 */
export class Store<T = never> {
  constructor(
    private readonly kv: SyncKvStorage,
    private readonly prefix = "",
    private readonly shared = { open: true },
  ) {}

  /** The records under a longer prefix. */
  within<U = never>(name: string): Store<U> {
    return new Store<U>(this.kv, `${this.prefix}${name}:`, this.shared);
  }

  get(key: string): T | undefined {
    return this.kv.get<T>(this.prefix + key);
  }

  put(key: string, value: T): void {
    if (this.shared.open) this.kv.put(this.prefix + key, value);
  }

  delete(key: string): void {
    if (this.shared.open) this.kv.delete(this.prefix + key);
  }

  /** In the order of their keys. */
  list({ after, ...options }: { limit?: number; reverse?: boolean; after?: string } = {}) {
    const { prefix } = this;
    const start = after === undefined ? {} : { startAfter: prefix + after };
    return Array.from(
      this.kv.list<T>({ ...options, ...start, prefix }),
      ([key, value]): [key: string, value: T] => [key.slice(prefix.length), value],
    );
  }

  /** As `list`, but it reads little more than is taken. */
  *scan(): Generator<[key: string, value: T]> {
    let page = this.list({ limit: SCAN_PAGE });
    yield* page;
    while (page.length === SCAN_PAGE) {
      page = this.list({ limit: SCAN_PAGE, after: page.at(-1)?.[0] });
      yield* page;
    }
  }

  clear(): void {
    if (!this.shared.open) return;
    for (const [key] of this.scan()) this.delete(key);
  }

  /** From now on this store and all made from it ignore writes, so late work brings nothing back. */
  close(): void {
    this.shared.open = false;
  }
}

/** A number as a key that sorts in numeric order. */
export const numberKey = (value: number) => String(value).padStart(12, "0");
