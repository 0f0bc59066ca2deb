// Bugs in reading an answer, handing it on, retrying and waiting.
import { SdkErrorCode } from "@modelcontextprotocol/client";
import {
  bodyOf,
  callWith,
  dropHeader,
  eventsOf,
  hooks,
  onAnswer,
  onEvent,
  onFetch,
  onResult,
  onStream,
  readRetryAfter,
  retry,
  withhold,
} from "../breaks.js";

const DAY_MS = 86_400_000;
const era = "legacy";

export const CALLS = {
  "chunk-decoding": {
    about: "It decodes each chunk by itself, which corrupts a character that is split between two.",
    ...onStream(async function* (body) {
      for await (const chunk of body) yield Buffer.from(chunk).toString();
    }),
  },
  "chunk-is-event": {
    about: "It takes each chunk for whole events, so it loses an event that comes in pieces.",
    ...onStream(async function* (body) {
      for await (const text of body.pipeThrough(new TextDecoderStream())) yield `${text}\n\n`;
    }),
  },
  "lf-only": {
    about: "It splits events at two LFs, so it never sees an event whose lines end with CRLF.",
    ...onStream((body) => eventsOf(body, "\n\n")),
  },
  "last-data-line": {
    about: "It keeps only the last data line of an event.",
    ...onEvent((event) => event.replace(/^data:.*\r?\n(?=data:)/gm, "")),
  },
  "comment-is-fatal": {
    about: "It gives up on a stream that has a keep-alive comment.",
    ...onEvent((event) => {
      if (/^:/m.test(event)) throw new SyntaxError("Unexpected token ':'");
      return event;
    }),
  },
  "first-event-only": {
    about: "It reads one message from a call's stream, so a notification hides the result.",
    ...onStream(async function* (body, init) {
      for await (const event of eventsOf(body)) {
        yield event;
        if (bodyOf(init).method === "tools/call" && /^data: ?\S/m.test(event)) return;
      }
    }),
  },
  "no-last-event-id": {
    about: "It reopens a broken stream without Last-Event-ID, and so loses the result.",
    era,
    ...dropHeader("last-event-id"),
  },
  "ignores-sse-retry": {
    about: "It reconnects at once, whatever the stream's retry field asks.",
    era,
    ...onEvent((event) => event.replace(/^retry:.*/m, "retry: 0")),
  },

  "any-id": {
    about: "It takes any response to a call's POST for that call's, whatever its id.",
    ...onFetch((next) => async (url, init) => {
      const { method, id } = bodyOf(init);
      const response = await next(url, init);
      const isJson = response.headers.get("content-type")?.startsWith("application/json");
      if (method !== "tools/call" || !response.ok || !isJson) return response;
      return new Response(JSON.stringify({ ...(await response.json()), id }), response);
    }),
  },
  "ignores-ping": {
    about: "It does not answer the server's ping.",
    era,
    ...withhold(({ result }) => result && Object.keys(result).length === 0),
  },
  "ignores-unknown-request": {
    about: "It leaves a request with an unknown method unanswered.",
    era,
    ...withhold(({ error }) => error?.code === -32601),
  },
  "any-version": {
    about: "It goes on with a protocol version that it does not know.",
    era,
    ...onAnswer("initialize", ({ result }) => {
      if (result.protocolVersion > "2025-11-25") result.protocolVersion = "2025-11-25";
    }),
  },
  "no-version-header": {
    about: "It leaves out the MCP-Protocol-Version header.",
    era,
    ...dropHeader("mcp-protocol-version"),
  },

  "drops-is-error": {
    about: "It gives a tool's error to the application as a success.",
    ...onResult(({ isError, ...result }) => result),
  },
  "first-block-only": {
    about: "It keeps only the first block of a result.",
    ...onResult((result) => ({ ...result, content: result.content.slice(0, 1) })),
  },
  "text-only": {
    about: "It drops each block that is not text, and does not say so.",
    ...onResult((it) => ({ ...it, content: it.content.filter(({ type }) => type === "text") })),
  },
  "drops-structured": {
    about: "It drops structured content, even when the result has nothing else.",
    ...onResult(({ structuredContent, ...result }) => result),
  },
  "silent-truncation": {
    about: "It cuts each text at 20,000 characters, and does not say so.",
    ...onResult((result) => ({
      ...result,
      content: result.content.map((it) =>
        it.text ? { ...it, text: it.text.slice(0, 20_000) } : it,
      ),
    })),
  },
  "needs-a-block": {
    about: "It reads content[0] without looking, and so fails a valid result with no blocks.",
    ...onResult((result) => ({ ...result, kind: result.content[0].type })),
  },
  "no-output-check": {
    about: "It does not check structured content against the tool's output schema.",
    ...onAnswer("tools/list", ({ result }) => {
      for (const tool of [result.tools].flat()) delete tool?.outputSchema;
    }),
  },

  "swallows-errors": {
    about: "It turns a JSON-RPC error into an empty success.",
    members: (careful) => ({
      call: (...args) =>
        careful.call(...args).catch((error) => {
          if (error.code < 0) return { content: [] };
          throw error;
        }),
    }),
  },
  "vague-tool-error": {
    about: "It replaces a tool's explanation of its error with a fixed sentence.",
    ...onResult((it) =>
      it.isError ? { isError: true, content: [{ type: "text", text: "The tool failed." }] } : it,
    ),
  },
  "failed-list-is-empty": {
    about: "It shows no tools and no error when the server fails to list them.",
    members: (careful) => ({
      list: () =>
        careful.list().catch((error) => {
          if (error.code < 0 || error.status >= 500) return [];
          throw error;
        }),
    }),
  },
  "uncaught-parse-error": {
    about: "A message that is not JSON raises an error that nothing catches.",
    ...hooks({
      afterConnect({ client }) {
        client.onerror = (error) => error instanceof SyntaxError && Promise.reject(error);
      },
    }),
  },
  "dead-after-error": {
    about: "After one HTTP 5xx it closes the connection, and never opens another.",
    members: (careful) => ({
      call: (...args) =>
        careful.call(...args).catch(async (error) => {
          if (error.status >= 500) await careful.close();
          throw error;
        }),
    }),
  },

  "retries-timeout": {
    about: "It repeats a call that timed out, though the tool may have run.",
    ...retry((error) => error.code === SdkErrorCode.RequestTimeout),
  },
  "retries-broken-stream": {
    about: "It repeats a call whose stream broke, though the tool may have run.",
    era,
    ...retry((error) => error.code === SdkErrorCode.ConnectionClosed),
  },
  "retries-invalid-params": {
    about: "It repeats, five times, a call that the server has refused as invalid.",
    ...retry((error) => error.code === -32602, 5),
  },
  "retry-storm": {
    about: "It repeats a call that got a 5xx up to 50 times, with no pause.",
    ...retry((error) => error.status >= 500, 50, 0),
  },
  "retry-after-in-ms": {
    about: "It reads the seconds of Retry-After as milliseconds.",
    without: ["retry-after"],
    ...retry((error) => error.status === 429, 1, 2),
  },
  "retry-after-no-date": {
    about: "It waits one second when Retry-After is a date.",
    ...readRetryAfter((value) => (/^\d+$/.test(value) ? value : "1")),
  },

  "no-call-timeout": {
    about: "It waits for a call's result for ever.",
    ...callWith({ timeout: DAY_MS }),
  },
  "progress-for-ever": {
    about: "Each progress notification restarts its timeout, and there is no upper limit.",
    ...callWith({ resetTimeoutOnProgress: true }),
  },
  "no-connect-timeout": {
    about: "It waits for the handshake for ever.",
    ...hooks({
      beforeConnect({ client }) {
        const connect = client.connect.bind(client);
        client.connect = (transport) => connect(transport, { timeout: DAY_MS });
      },
    }),
  },
  "no-cancellation": {
    about: "It gives up on a call without telling the server.",
    era,
    ...withhold(({ method }) => method === "notifications/cancelled"),
  },
};
