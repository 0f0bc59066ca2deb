/** Turns the bytes that were copied into what each side said, in order of time. */

import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import { HTTPParser } from "http-parser-js";
import type { Transport } from "../../core/codes.ts";
import type { Order } from "../../core/stdio-orders.ts";
import type { Direction, Exchange } from "./tap.ts";

export interface Piece {
  at: number;
  from: "client" | "server";
  /** The number of its request over HTTP, and the name of its stream on stdio. */
  on: string;
  text: string;
}

interface Message {
  at: number;
  headers: [name: string, value: string][];
  body: { at: number; bytes: Buffer }[];
  /** If it came whole. */
  endedAt?: number;
}

/** Any other header may hold a credential of the user's, under any name. */
const SHOWN_HEADERS =
  /^(accept|allow|content-|last-event-id|location|mcp-|origin|retry-after|transfer-encoding|user-agent|www-authenticate)/i;
/** These say nothing of MCP. */
const DROPPED_HEADERS =
  /^(host|date|vary|connection|cache-control|accept-language|referrer-policy|content-security-policy)$|^(sec-fetch|access-control|misfire|x-(accel|content-type|frame))-/i;

function parse({ chunks }: Direction, type: "REQUEST" | "RESPONSE"): Message {
  const message: Message = { at: chunks[0]?.at ?? 0, headers: [], body: [] };
  const parser = new HTTPParser(type);
  let now = 0;
  parser[HTTPParser.kOnHeadersComplete] = ({ headers }) => {
    message.headers = headers.flatMap((name, at) =>
      at % 2 ? [] : [[name, headers[at + 1] ?? ""]],
    );
  };
  parser[HTTPParser.kOnBody] = (bytes, offset, length) =>
    message.body.push({ at: now, bytes: bytes.subarray(offset, offset + length) });
  parser[HTTPParser.kOnMessageComplete] = () => {
    message.endedAt = now;
  };
  for (const { at, bytes } of chunks) {
    now = at;
    parser.execute(bytes);
  }
  return message;
}

const firstLine = ({ chunks }: Direction) =>
  chunks[0]?.bytes.toString("latin1").split("\r\n", 1).join() ?? "";

const bodyOf = ({ body }: Message) => Buffer.concat(body.map(({ bytes }) => bytes));

/** A case may send a body that is not what its header says. That one is shown as it is. */
function decompressed(message: Message): string | undefined {
  const [, coding = "identity"] =
    message.headers.find(([name]) => /^content-encoding$/i.test(name)) ?? [];
  if (coding === "identity") return undefined;
  try {
    const bytes =
      coding === "br"
        ? brotliDecompressSync(bodyOf(message), { finishFlush: constants.BROTLI_OPERATION_FLUSH })
        : unzipSync(bodyOf(message), { finishFlush: constants.Z_SYNC_FLUSH });
    return `[decompressed]\n${bytes}`;
  } catch {
    return undefined;
  }
}

/** A character may be split between two parts. */
function decoded(parts: Message["body"]): { at: number; text: string }[] {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return parts.map(({ at, bytes }) => ({ at, text: decoder.decode(bytes, { stream: true }) }));
}

function overHttp(exchange: Exchange, place: number): Piece[] {
  const on = `request ${place + 1}`;
  const said = (from: Piece["from"], direction: Direction, message: Message): Piece[] => {
    if (direction.totalBytes === 0) return [];
    const { at, headers, body } = message;
    const lines = headers
      .filter(([name]) => !DROPPED_HEADERS.test(name))
      .map(([name, value]) => `${name}: ${SHOWN_HEADERS.test(name) ? value : "[left out]"}`);
    const whole = decompressed(message);
    const { omittedBytes } = direction;
    return [
      { at, text: `${[firstLine(direction), ...lines].join("\n")}\n\n` },
      ...(whole === undefined ? decoded(body) : [{ at, text: whole }]),
      ...(omittedBytes > 0
        ? [{ at: body.at(-1)?.at ?? at, text: `\n[and ${omittedBytes} more bytes]` }]
        : []),
    ].map((piece) => ({ ...piece, from, on }));
  };
  const { request, response, closed } = exchange;
  const answer = parse(response, "RESPONSE");
  const wasCut = closed && !answer.endedAt && response.omittedBytes === 0;
  const isStreamed = answer.headers.some(([, value]) => value.startsWith("text/event-stream"));
  return [
    ...said("client", request, parse(request, "REQUEST")),
    ...said("server", response, answer),
    ...(isStreamed && answer.endedAt
      ? [{ at: answer.endedAt, from: "server" as const, on, text: "[ends the response]" }]
      : []),
    ...(wasCut ? [{ at: closed.at, from: closed.by, on, text: "\n[closes the connection]" }] : []),
  ];
}

const EVENTS: Record<string, string> = {
  "stdio/start": "[starts the server's process]",
  "stdio/eof": "[closes the server's input]",
  "stdio/sigterm": "[sends SIGTERM]",
};

/** The server's process posts each line that it reads, and is sent orders for what to write. */
function overStdio({ request, response }: Exchange): Piece[] {
  const sent = parse(request, "REQUEST");
  const query = new URLSearchParams(/\?(\S*)/.exec(firstLine(request))?.[1]);
  const event = query.get("event") ?? "";
  const text = `${EVENTS[event] ?? bodyOf(sent)}\n`;
  const pieces: Piece[] = [{ at: sent.at, from: "client", on: "stdin", text }];
  if (event !== "stdio/start") return pieces;

  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let unended = "";
  for (const { at, text } of decoded(parse(response, "RESPONSE").body)) {
    const lines = (unended + text).split("\n");
    unended = lines.pop() ?? "";
    for (const order of lines.map((line): Order => JSON.parse(line))) {
      if (order.do === "exit")
        pieces.push({ at, from: "server", on: "stdout", text: `[exits with ${order.code}]\n` });
      if (order.do !== "write") continue;
      const written = decoder.decode(Buffer.from(order.bytes, "base64"), { stream: true });
      pieces.push({ at, from: "server", on: order.to, text: written });
    }
  }
  return pieces;
}

/** What one side wrote with nothing else in between is one piece. */
export function piecesOf(exchanges: Exchange[], transport: Transport): Piece[] {
  const all = exchanges.flatMap(transport === "stdio" ? overStdio : overHttp);
  const joined: Piece[] = [];
  for (const piece of all.sort((a, b) => a.at - b.at)) {
    const last = joined.at(-1);
    if (last?.from === piece.from && last.on === piece.on && piece.on !== "stdin")
      last.text += piece.text;
    else joined.push(piece);
  }
  return joined;
}
