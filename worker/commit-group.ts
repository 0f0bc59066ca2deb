/**
 * Each turn of the event loop that writes is one commit, and a commit waits for the disk. Writes
 * that are put off to here are made in one turn, so requests that end together share theirs.
 */
export class CommitGroup {
  readonly #writes = new Map<string, () => void>();
  #done = Promise.resolve();

  /** Of several writes under one name, only the last is made. */
  add(name: string, write: () => void): void {
    if (this.#writes.size === 0) this.#done = scheduler.wait(0).then(() => this.writeNow());
    this.#writes.set(name, write);
  }

  has(name: string): boolean {
    return this.#writes.has(name);
  }

  /** Resolves when the writes that have been added so far are made. */
  get done(): Promise<void> {
    return this.#done;
  }

  writeNow(): void {
    if (this.#writes.size === 0) return;
    const writes = [...this.#writes.values()];
    this.#writes.clear();
    for (const write of writes) write();
  }
}
