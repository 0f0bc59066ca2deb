// The process that a client launches. It reads no message: the Worker decides all that it does.
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../core/limits.ts";
import type { Order, ProcessEvent } from "../../core/stdio-orders.ts";
import { UserError } from "../errors.ts";
import { handleSignals, signalExitCode } from "../process/exit.ts";
import { byteLines, LINE_FEED } from "./lines.ts";
import type { Link } from "./link.ts";
import { wrapperKilled } from "./parent.ts";

/** How long the answers that are still due at the end of the input are waited for. */
const LAST_ANSWERS_MS = 1000;
/** And how long the record is, to hear of a signal. */
const LAST_WORD_MS = 250;
const LINE_END_POLL_MS = 10;

/** Passes bytes between this process's pipes and a run, and gives the code to exit with. */
export const runServerProcess = (link: Link): Promise<number> => new ServerProcess(link).run();

class ServerProcess {
  readonly #link: Link;
  readonly #key = deferred<string>();
  readonly #finished = deferred<void>();
  /** How long the exit that each asks for is put off. */
  readonly #delayMs = { eof: 0, sigterm: 0 };
  #deafness: Promise<void> | undefined;
  #midLine = false;

  constructor(link: Link) {
    this.#link = link;
  }

  run(): Promise<number> {
    // A client may close stderr, and that is no reason to stop.
    process.stderr.on("error", () => {});
    const signalled = new Promise<number>((resolve) =>
      handleSignals((signal) => void this.#onSignal(signal).then(resolve)),
    );
    return Promise.race([this.#obey(), this.#read(), signalled, wrapperKilled().then(() => 1)]);
  }

  async #obey(): Promise<number> {
    try {
      for await (const line of byteLines(this.#link.orders)) {
        const order: Order = JSON.parse(line.toString());
        if (order.do === "exit") return order.code;
        await this.#carryOut(order);
      }
    } catch {
      // A broken connection has the causes and the remedy of one that has ended.
    }
    throw new UserError("The run has ended, or its server has stopped. Start this process again.");
  }

  async #carryOut(order: Exclude<Order, { do: "exit" }>): Promise<void> {
    switch (order.do) {
      case "write":
        return this.#write(order.to, Buffer.from(order.bytes, "base64"));
      case "read":
        return this.#key.resolve(order.key);
      case "finish":
        return this.#finished.resolve();
      case "ignore":
        for (const what of order.what) {
          if (what === "input") this.#deafness = sleep(order.forMs);
          else this.#delayMs[what] = order.forMs;
        }
    }
  }

  /** Each message is accepted before the next is sent, so they arrive in the order of their lines. */
  async #read(): Promise<number> {
    const key = await this.#key.promise;
    for await (const line of byteLines(process.stdin, limits.mcpBodyBytes)) {
      await this.#deafness;
      const refusal = await this.#link.send(key, line);
      if (refusal === undefined) continue;
      while (this.#midLine) await sleep(LINE_END_POLL_MS);
      await this.#write("stdout", Buffer.from(`${refusal}\n`));
    }
    await this.#deafness;
    void this.#tell("stdio/eof");
    await Promise.race([this.#finished.promise, sleep(LAST_ANSWERS_MS)]);
    await sleep(this.#delayMs.eof);
    return 0;
  }

  async #onSignal(signal: NodeJS.Signals): Promise<number> {
    if (signal === "SIGTERM") {
      await Promise.race([this.#tell("stdio/sigterm"), sleep(LAST_WORD_MS)]);
      await sleep(this.#delayMs.sigterm);
    }
    return signalExitCode(signal);
  }

  /** It is only for the record, so a failure changes nothing. */
  async #tell(event: ProcessEvent): Promise<void> {
    await this.#link.send(await this.#key.promise, event).catch(() => {});
  }

  /** Resolves when the pipe has taken the bytes, so a client that does not read holds all else up. */
  #write(to: "stdout" | "stderr", bytes: Buffer): Promise<void> {
    if (to === "stdout") this.#midLine = bytes.at(-1) !== LINE_FEED;
    return new Promise((taken) => process[to].write(bytes, () => taken()));
  }
}

/** Node 20 has no `Promise.withResolvers`. */
function deferred<T>() {
  let resolve = (_: T) => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
