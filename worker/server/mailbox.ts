/** A queue that readers wait on. Each item goes to one reader only. */
export class Mailbox<T> {
  readonly #items: { item: T; size: number }[] = [];
  readonly #waiting = new Set<() => void>();
  #size = 0;
  #closed = false;

  /** When the sizes of its items pass `capacity`, the oldest are dropped. The newest always stays. */
  constructor(private readonly capacity = 100) {}

  /** A reader is waiting for the next item. */
  get awaited(): boolean {
    return this.#waiting.size > 0;
  }

  /** Of its items together. */
  get size(): number {
    return this.#size;
  }

  push(item: T, size = 1): void {
    this.#items.push({ item, size });
    this.#size += size;
    while (this.#size > this.capacity && this.#items.length > 1) this.#take();
    this.#wake();
  }

  /** Readers take what is left, and then end. */
  close(): void {
    this.#closed = true;
    this.#wake();
  }

  async *read(signal: AbortSignal): AsyncGenerator<T> {
    signal.addEventListener("abort", () => this.#wake());
    while (!signal.aborted) {
      const item = this.#take();
      if (item !== undefined) yield item;
      else if (this.#closed) return;
      else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    }
  }

  #take(): T | undefined {
    const oldest = this.#items.shift();
    this.#size -= oldest?.size ?? 0;
    return oldest?.item;
  }

  #wake() {
    for (const resolve of this.#waiting) resolve();
    this.#waiting.clear();
  }
}
