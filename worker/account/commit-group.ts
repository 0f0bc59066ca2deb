/**
 * Each turn of the event loop that writes is one commit, and a commit waits for the disk. Requests
 * that are ready at about the same time go on in one turn from here, and so share theirs.
 */
export class CommitGroup {
  #next: Promise<void> | undefined;

  join(): Promise<void> {
    this.#next ??= scheduler.wait(0).then(() => {
      this.#next = undefined;
    });
    return this.#next;
  }
}
