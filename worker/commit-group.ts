/**
 * Each turn of the event loop that writes is one commit, and a commit waits for the disk. Writes
 * that are put off to here are made in one turn, so requests that end together share theirs.
 */
export class CommitGroup {
  readonly #writes = new Map<string, () => void>();
  #outcome: PromiseWithResolvers<void> | undefined;

  /** Of several writes under one name, only the last is made. */
  add(name: string, write: () => void): void {
    if (this.#writes.size === 0) {
      this.#outcome = Promise.withResolvers();
      void scheduler.wait(0).then(() => this.writeNow());
    }
    this.#writes.set(name, write);
  }

  has(name: string): boolean {
    return this.#writes.has(name);
  }

  /** Resolves when the writes that were added last are made, and rejects if one of them fails. */
  get done(): Promise<void> {
    return this.#outcome?.promise ?? Promise.resolve();
  }

  writeNow(): void {
    if (this.#writes.size === 0) return;
    const writes = [...this.#writes.values()];
    this.#writes.clear();
    const failures: unknown[] = [];
    for (const write of writes) {
      try {
        write();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) {
      this.#outcome?.reject(failures[0]);
      throw failures[0];
    }
    this.#outcome?.resolve();
  }
}
