import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { describeError, errorCode, UserError } from "../errors.ts";
import type { Tap } from "../wire/tap.ts";

export interface Relay {
  port: number;
  /** Connections wait until there is somewhere to send them. */
  forwardTo(port: number): void;
  close(): Promise<void>;
}

/**
 * A TCP relay in front of workerd, which notices an ordinary close only at its next write.
 * Passing the client's close on as a reset makes it notice at once, so that a client that
 * hangs up during a wait is recorded as it happens.
 */
export async function openRelay(host: string, port: number, tap?: Tap): Promise<Relay> {
  const target = Promise.withResolvers<number>();
  const clients = new Set<Socket>();

  const server = createServer({ noDelay: true }, async (client) => {
    clients.add(client);
    client.on("error", () => {}).on("close", () => clients.delete(client));
    const port = await target.promise;
    if (client.destroyed) return;
    // Half open, so that it never starts to shut down. Node cannot reset a socket that is doing
    // so: it leaks the descriptor, and then spins for ever as the process exits.
    const upstream = connect({ host: "127.0.0.1", port, noDelay: true, allowHalfOpen: true });
    upstream.on("error", () => client.destroy());
    const reset = () => upstream.destroyed || upstream.resetAndDestroy();
    client.once("end", reset).once("close", reset);
    tap?.attach(client, upstream);
    client.pipe(upstream, { end: false });
    upstream.pipe(client);
  });

  try {
    await once(server.listen({ host, port, backlog: 2048 }), "listening");
  } catch (error) {
    if (errorCode(error) === "EADDRINUSE") {
      throw new UserError(
        `Port ${port} is in use. Stop what is on it, or choose another with --port.`,
      );
    }
    throw new UserError(
      `Cannot listen on ${host}:${port} (${describeError(error)}). Check --host and --port.`,
    );
  }
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : port,
    forwardTo: target.resolve,
    async close() {
      for (const client of clients) client.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
