import { request } from "node:http";
import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from "node:zlib";
import { createParser } from "eventsource-parser";

const DECODERS = { gzip: gunzipSync, br: brotliDecompressSync, zstd: zstdDecompressSync };

/**
 * One HTTP request on a connection of its own, watched as it happens. Nothing is decoded,
 * followed or retried. Times are in milliseconds from the start.
 */
export function open(url, { method = "POST", headers = {}, body } = {}) {
  const began = performance.now();
  const since = () => performance.now() - began;
  const chunks = [];
  const seen = {
    sent: { headers, body },
    status: null,
    headers: {},
    headersAt: null,
    chunks,
    /** "clean", "aborted" (no final chunk) or "no_headers", once it has ended. */
    ending: null,
    endedAt: null,
    get bytes() {
      return Buffer.concat(chunks.map(({ bytes }) => bytes));
    },
    /** The body with its Content-Encoding undone. */
    get decoded() {
      return DECODERS[this.headers["content-encoding"]](this.bytes).toString();
    },
    get text() {
      return this.bytes.toString();
    },
    get events() {
      return parseEvents(this.text);
    },
    /** The JSON-RPC messages, whichever way they were framed. */
    get messages() {
      if (!this.headers["content-type"]?.startsWith("text/event-stream"))
        return this.text ? [JSON.parse(this.text)] : [];
      return this.events
        .filter(({ event = "message", data }) => event === "message" && data)
        .map(({ data }) => JSON.parse(data));
    },
    get json() {
      return this.messages.at(-1);
    },
    /** The JSON in the tool result's first text block. */
    get report() {
      return JSON.parse(this.json.result.content[0].text);
    },
  };

  const { promise, resolve } = Promise.withResolvers();
  const end = (ending) => {
    if (!seen.ending) Object.assign(seen, { ending, endedAt: since() });
    resolve(seen);
  };
  const outgoing = request(url, { method, headers, agent: false }, (response) => {
    Object.assign(seen, {
      status: response.statusCode,
      headers: response.headers,
      headersAt: since(),
    });
    response.on("data", (bytes) => chunks.push({ bytes, at: since() }));
    seen.onResponse?.(response);
    response.on("end", () => end("clean"));
    response.on("error", () => end("aborted"));
  });
  outgoing.on("error", () => end(seen.status === null ? "no_headers" : "aborted"));
  outgoing.end(body);
  return Object.assign(seen, { done: promise, close: () => outgoing.destroy() });
}

export const exchange = (url, options) => open(url, options).done;

export function parseEvents(text) {
  const events = [];
  // A streaming parser cannot know that a final CR is not half of a CR LF.
  createParser({ onEvent: (event) => events.push(event) }).feed(
    text.endsWith("\r") ? `${text}\n` : text,
  );
  return events;
}
