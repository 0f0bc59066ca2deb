import { setTimeout as sleep } from "node:timers/promises";
import type { CommandTarget } from "../../servers/target.ts";
import { whyEnded } from "../../servers/transport.ts";
import { TreeTransport } from "../../servers/tree-transport.ts";
import { type Exchange, type Listener, quote, type Wire } from "./exchange.ts";

const LAST_OUTPUT_MS = 1000;
const PAUSE_MS = 100;

/** Starts the server's process, and exchanges lines with it. */
export async function stdioWire(target: CommandTarget, hear: Listener): Promise<Wire> {
  const transport = await TreeTransport.start(target);
  let waiting: { exchange: Exchange; finish(): void } | undefined;
  let closed = false;

  const finishIfOver = () => {
    if (!waiting) return;
    const { exchange, finish } = waiting;
    if (exchange.isOver) return finish();
    if (!closed) return;
    const kind = transport.lineTooLong ? "oversized" : "gone";
    exchange.failure = { kind, cause: `nothing. ${quote(whyEnded(transport))}` };
    finish();
  };
  transport.online = (line) => {
    hear(line, waiting?.exchange);
    finishIfOver();
  };
  const { promise: allRead, resolve } = Promise.withResolvers<void>();
  transport.onclose = () => {
    closed = true;
    finishIfOver();
    resolve();
  };
  await transport.start();

  return {
    async send(exchange, signal) {
      const line = `${JSON.stringify(exchange.sent)}\n`;
      const pause = exchange.manner.inPieces ? line.length >> 1 : 0;
      if (pause > 0) {
        transport.write(line.slice(0, pause));
        await sleep(PAUSE_MS);
      }
      transport.write(line.slice(pause));
      if (!exchange.isRequest) return;
      await new Promise<void>((resolve) => {
        const finish = () => {
          signal.removeEventListener("abort", finish);
          waiting = undefined;
          resolve();
        };
        signal.addEventListener("abort", finish);
        waiting = { exchange, finish };
        if (signal.aborted) finish();
        finishIfOver();
      });
    },
    async close(graceMs) {
      const exited = await transport.stop(graceMs);
      // What a runtime has buffered, such as Python's prints, comes only as the process ends.
      await Promise.race([allRead, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
      return exited;
    },
  };
}
