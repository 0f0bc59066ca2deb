/**
 * A Durable Object commits once for each turn of its event loop that writes, and a commit waits
 * for the disk. Requests that wait here go on in one turn, and so share that commit.
 */
export class SharedTurn {
  #next: Promise<void> | undefined;

  wait(): Promise<void> {
    this.#next ??= scheduler.wait(0).then(() => {
      this.#next = undefined;
    });
    return this.#next;
  }
}
