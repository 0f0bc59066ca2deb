import { spawn } from "node:child_process";
import { once } from "node:events";
import { stdioCommand } from "../../cli/stdio/command.ts";
import { LONG_MS, TOOL, until } from "./peer.js";
import { open } from "./wire.js";

const REVISIONS = { modern: "2026-07-28", legacy: "2025-11-25" };
const CLIENT = { name: "wire-test", version: "1.0" };

/** Adds MCP to `line`, which can `send` a text, and has the `messages` that have come so far. */
function speaking(line, era, { capabilities = {}, revision = REVISIONS[era] } = {}) {
  let lastId = 0;
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const post = (message) => line.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  return Object.assign(line, {
    post,
    notify: (method, params) => post({ method, params }),
    /** Sends a request, and gives its id. */
    begin(method, params = {}) {
      const id = ++lastId;
      const meta = era === "modern" && { _meta: { ..._meta, ...params._meta } };
      line.lastSent = post({ id, method, params: { ...params, ...meta } });
      return id;
    },
    /** Waits for a message that `wanted` holds for. A start, or many other answers, may come first. */
    async next(wanted) {
      await until(() => line.messages.some(wanted), LONG_MS);
      return line.messages.find(wanted);
    },
    responseTo: (id) => line.next((it) => it.id === id && !it.method),
    request: (...request) => line.responseTo(line.begin(...request)),
    beginCall: (params) => line.begin("tools/call", { name: TOOL, arguments: {}, ...params }),
    call: (params) => line.responseTo(line.beginCall(params)),
    async open() {
      if (era === "modern") return line.request("server/discover");
      const params = { protocolVersion: revision, capabilities, clientInfo: CLIENT };
      const opened = await line.request("initialize", params);
      await line.notify("notifications/initialized");
      return opened;
    },
  });
}

/** The JSON in a tool result's first text block. */
export const reportOf = ({ result }) => JSON.parse(result.content[0].text);

function jsonIn(text) {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

/** A client of a real process: the run's command, or the words in `command`. */
export function stdioPeer(run, era = "modern", { command, env, deafTo, ...options } = {}) {
  const executable = command ? undefined : stdioCommand(run.url);
  const [program, ...args] = command ?? [executable.path];
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  child.stdin.on("error", () => {});
  const reads = { stdout: [], stderr: [] };
  const listen = (to) => child[to].on("data", (bytes) => reads[to].push(bytes));
  for (const to of ["stdout", "stderr"]) if (to !== deafTo) listen(to);
  const exited = once(child, "close").finally(() => executable?.remove());
  const line = {
    child,
    reads: reads.stdout,
    listen,
    exited: exited.then(([code, signal]) => code ?? signal),
    get running() {
      return child.exitCode === null && child.signalCode === null;
    },
    get bytes() {
      return Buffer.concat(reads.stdout);
    },
    get stderr() {
      return Buffer.concat(reads.stderr).toString();
    },
    /** Those that have ended. */
    get lines() {
      return this.bytes.toString().split("\n").slice(0, -1);
    },
    get messages() {
      return this.lines.flatMap(jsonIn);
    },
    send: (text) => void child.stdin.write(`${text}\n`),
    close() {
      child.stdin.end();
      return line.exited;
    },
  };
  return speaking(line, era, options);
}

/** A client of HTTP+SSE, once it has been told its endpoint. */
export async function ssePeer(url, { headers, ...options } = {}) {
  const stream = open(url, { method: "GET", headers: { accept: "text/event-stream", ...headers } });
  await until(() => stream.events.length > 0);
  const line = {
    stream,
    endpoint: stream.events[0],
    get messages() {
      return stream.messages;
    },
    send: (body) =>
      open(new URL(line.endpoint.data, url), {
        headers: { "content-type": "application/json", ...headers },
        body,
      }).done,
  };
  return speaking(line, "legacy", { revision: "2024-11-05", ...options });
}
