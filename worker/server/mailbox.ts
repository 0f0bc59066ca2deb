/** A queue that readers wait on. Each item goes to one reader only. */
export class Mailbox<T> {
  readonly #items: T[] = [];
  readonly #waiting = new Set<() => void>();
  #closed = false;

  /** Past `capacity`, the oldest item is dropped. */
  constructor(private readonly capacity = 100) {}

  /** A reader is waiting for the next item. */
  get awaited(): boolean {
    return this.#waiting.size > 0;
  }

  push(item: T): void {
    this.#items.push(item);
    if (this.#items.length > this.capacity) this.#items.shift();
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
      const item = this.#items.shift();
      if (item !== undefined) yield item;
      else if (this.#closed) return;
      else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    }
  }

  #wake() {
    for (const resolve of this.#waiting) resolve();
    this.#waiting.clear();
  }
}
