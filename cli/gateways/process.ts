import { once } from "node:events";
import { connect, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Exit } from "../../findings/from/exit.ts";
import { DRAIN_MS, MAX_TEXT_CHARACTERS, startClient } from "../attempt/command.ts";
import type { Job } from "../attempt/launcher.ts";
import { exitCodeOf } from "../process/exit.ts";
import { watchComplaint } from "../process/last-line.ts";
import { watchLines } from "../process/lines.ts";
import type { Tree } from "../process/tree.ts";
import { filled } from "../recipes/recipe.ts";
import { clip } from "../terminal.ts";
import type { Gateway } from "./gateway.ts";

const POLL_MS = 25;
const MAX_LOG_CHARACTERS = 4000;

/** The system may offer a port again before the gateway that was given it has bound it. */
const portsInUse = new Set<number>();

async function listenOnFreePort(): Promise<{ server: Server; port: number }> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = Object(server.address());
  if (portsInUse.has(port)) return listenOnFreePort().finally(() => server.close());
  portsInUse.add(port);
  return { server, port };
}

/** A gateway's process, for one attempt. One that serves stdio has its pipes joined to a socket. */
export class GatewayProcess {
  /** Where its client connects. */
  readonly url: URL;
  /** Set once it has ended. */
  exited: Exit | undefined;
  /** The end of what it has printed. */
  log = "";
  readonly #ended: Promise<void>;
  readonly #release: () => void;

  static async start(gateway: Gateway, job: Job, timeoutMs: number): Promise<GatewayProcess> {
    const { server, port } = await listenOnFreePort();
    const { serves } = gateway.recipe;
    const onStdio = serves === "stdio";
    if (!onStdio) await once(server.close(), "close");
    const launch = gateway.launch(job, timeoutMs, { port });
    let tree: Tree | undefined;
    const release = () => {
      tree?.kill();
      server.close();
      portsInUse.delete(port);
      launch.clear();
    };
    try {
      // Some gateways end with their input, even when they serve HTTP.
      tree = await startClient(launch, job, "pipe");
    } catch (error) {
      release();
      throw error;
    }
    if (onStdio) relay(server, tree);
    const url = new URL(onStdio ? `tcp://127.0.0.1:${port}` : filled(serves, { port }));
    return new GatewayProcess(url, tree, job, release);
  }

  private constructor(url: URL, { child }: Tree, { hide }: Job, release: () => void) {
    this.url = url;
    this.#release = release;
    const keep = (line: string) => {
      this.log = `${this.log}${hide(stripVTControlCharacters(line))}\n`.slice(-MAX_LOG_CHARACTERS);
    };
    if (!this.isOnStdio) watchLines(child.stdout, keep);
    watchLines(child.stderr, keep);
    const complaint = watchComplaint(child.stderr);
    const drained = once(child, "close").catch(() => {});
    this.#ended = once(child, "exit").then(async ([code, signal]) => {
      const exit = exitCodeOf(code, signal);
      this.exited = { exit };
      await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
      this.exited = { exit, complaint: clip(hide(complaint()), MAX_TEXT_CHARACTERS) || undefined };
    });
  }

  get isOnStdio(): boolean {
    return this.url.protocol === "tcp:";
  }

  /** Waits until its port takes a connection, or it has ended, or `ms` have passed. */
  async listens(ms: number): Promise<void> {
    const deadline = Date.now() + ms;
    while (!this.exited && Date.now() < deadline) {
      const socket = connect(Number(this.url.port), this.url.hostname.replace(/[[\]]/g, ""));
      const isOpen = await once(socket, "connect").catch(() => undefined);
      socket.destroy();
      if (isOpen) return;
      await sleep(POLL_MS);
    }
  }

  /** Ends it, and gives its exit if it had ended by itself. */
  async stop(): Promise<Exit | undefined> {
    if (this.exited) await this.#ended;
    const { exited } = this;
    this.#release();
    return exited;
  }
}

/** The gateway's input stays open when its client closes, so any exit is its own doing. */
function relay(server: Server, { child }: Tree): void {
  const { stdin, stdout } = child;
  stdin?.on("error", () => {});
  server.on("connection", (socket) => {
    socket.setNoDelay().on("error", () => {});
    if (!stdin || !stdout?.readable) return void socket.end();
    socket.pipe(stdin, { end: false });
    stdout.pipe(socket);
  });
}
