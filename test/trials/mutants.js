// Realistic bugs, each put into the careful client by itself. driver.js explains the fields.
import { setTimeout as sleep } from "node:timers/promises";
import { SdkErrorCode } from "@modelcontextprotocol/client";
import { mendResponses } from "../../clients/careful/responses.ts";

const DAY_MS = 86_400_000;
const era = "legacy";
const transport = "stdio";

const hooks = (all) => ({ outer: () => all });
const onFetch = (fetch) => ({ inner: () => ({ fetch }) });
const bodyOf = (init) => (init?.body?.[0] === "{" ? JSON.parse(init.body) : {});

const onResult = (change) => ({
  members: (careful) => ({ call: (...args) => careful.call(...args).then(change) }),
});

/** Calls again, up to `times`, after each error that `when` accepts. */
const retry = (when, times = 1, pauseMs = 100) => ({
  members: (careful) => ({
    async call(...args) {
      for (let left = times; ; left--) {
        try {
          return await careful.call(...args);
        } catch (error) {
          if (left === 0 || !when(error)) throw error;
          await sleep(pauseMs);
        }
      }
    },
  }),
});

const callWith = (more) =>
  hooks({
    call: (next) => (client, params, options) => next(client, params, { ...options, ...more }),
  });

const onAnswer = (method, change) =>
  hooks({ beforeConnect: ({ transport }) => mendResponses(transport, method, change) });

/** Never sends the messages that `when` accepts. */
const withhold = (when) =>
  onFetch(
    (next) => async (url, init) =>
      when(bodyOf(init)) ? new Response(null, { status: 202 }) : next(url, init),
  );

const dropHeader = (name) =>
  onFetch((next) => (url, init) => {
    const headers = new Headers(init?.headers);
    headers.delete(name);
    return next(url, { ...init, headers });
  });

const readRetryAfter = (read) =>
  onFetch((next) => async (url, init) => {
    const response = await next(url, init);
    const headers = new Headers(response.headers);
    if (!headers.has("retry-after")) return response;
    headers.set("retry-after", read(headers.get("retry-after")));
    return new Response(response.body, { status: response.status, headers });
  });

/** Passes each event stream through `read`, a generator from chunks of bytes to text. */
const onStream = (read) =>
  onFetch((next) => async (url, init) => {
    const response = await next(url, init);
    if (!response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
    const text = ReadableStream.from(read(response.body, init));
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  });

async function* eventsOf(body, end = /\r\n\r\n|\n\n|\r\r/) {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split(end);
    rest = events.pop();
    for (const event of events) yield `${event}\n\n`;
  }
}

const onEvent = (change) =>
  onStream(async function* (body) {
    for await (const event of eventsOf(body)) yield change(event);
  });

export const MUTANTS = {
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

  "dead-session": {
    about: "It keeps sending a session id that the server has forgotten.",
    era,
    without: ["expired-session"],
  },
  "leaves-session": {
    about: "It closes without ending its session.",
    era,
    without: ["end-session"],
  },
  "needs-get-stream": {
    about: "It takes a 404 for the optional GET stream as the end of the connection.",
    era,
    members: (careful) => ({ connect: () => careful.connect().then(() => sleep(100)) }),
    outer() {
      let refused = false;
      return {
        fetch: (next) => async (url, init) => {
          if (refused) throw new Error("The connection is closed.");
          const response = await next(url, init);
          refused ||= init?.method === "GET" && response.status === 404;
          return response;
        },
      };
    },
  },

  "first-page-only": {
    about: "It lists only the first page of tools.",
    ...onAnswer("tools/list", ({ result }) => delete result.nextCursor),
  },
  "empty-page-ends": {
    about: "It stops at an empty page, though the page has a cursor.",
    ...onAnswer("tools/list", ({ result }) => result.tools?.length || delete result.nextCursor),
  },
  "endless-paging": {
    about: "It follows cursors with no limit, even to a page that it has seen.",
    ...hooks({
      beforeConnect({ client }) {
        client._walkPages = async (_, fetchPage, itemsOf) => {
          const all = await fetchPage();
          for (let page = all; page.nextCursor !== undefined; ) {
            page = await fetchPage(page.nextCursor);
            itemsOf(all).push(...itemsOf(page));
          }
          return all;
        };
      },
    }),
  },
  "one-bad-tool": {
    about: "One invalid tool makes it reject the whole list.",
    without: ["invalid-tools"],
  },
  "stale-list": {
    about: "It keeps its first list of tools, whatever the server announces.",
    members(careful) {
      let tools;
      return { list: async () => (tools ??= await careful.list()) };
    },
  },

  "no-state-check": {
    about: "It accepts a sign-in that comes back with someone else's state.",
    without: ["check-state"],
  },
  "parallel-refresh": {
    about: "Calls that find the token expired each spend the same refresh token.",
    without: ["one-refresh"],
  },
  "keeps-old-refresh-token": {
    about: "It does not save a rotated refresh token.",
    ...onFetch((next) => async (url, init) => {
      const response = await next(url, init);
      if (!response.ok || !init?.body?.has?.("refresh_token")) return response;
      return Response.json({ ...(await response.json()), refresh_token: undefined });
    }),
  },
  "any-resource": {
    about: "It asks for a token for whatever resource the metadata names.",
    ...hooks({
      provider(provider) {
        provider.validateResourceURL = async (url, resource) => new URL(resource ?? url);
      },
    }),
  },
  "token-in-url": {
    about: "It puts the access token in the URL's query as well as in the header.",
    ...onFetch((next) => (url, init) => {
      const token = new Headers(init?.headers).get("authorization")?.match(/^Bearer (.+)/)?.[1];
      const target = new URL(url);
      if (token) target.searchParams.set("access_token", token);
      return next(target, init);
    }),
  },

  "unanswered-elicitation": {
    about: "It declares elicitation, and never answers one.",
    era,
    ...withhold(({ result }) => result?.action),
  },
  "drops-request-state": {
    about: "It answers a server's questions without the requestState that came with them.",
    ...onAnswer("tools/call", ({ result }) => result.inputRequests && delete result.requestState),
  },
  "ignores-poll-interval": {
    about: "It polls a task every 20 ms, whatever the server asks.",
    era,
    ...hooks({
      beforeConnect({ transport }) {
        for (const method of ["tools/call", "tasks/get"])
          mendResponses(transport, method, ({ result }) => {
            const task = result.task ?? result;
            if (task.taskId) task.pollInterval = 20;
          });
      },
    }),
  },
  "abandons-task": {
    about: "It gives up on a task without cancelling it.",
    ...withhold(({ method }) => method === "tasks/cancel"),
  },

  "junk-line-is-fatal": {
    about: "A line of log on the server's stdout makes it close the connection.",
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        const buffer = transport._readBuffer;
        const append = buffer.append.bind(buffer);
        let atLineStart = true;
        buffer.append = (chunk) => {
          if (/\n[^{\r\n]/.test(`${atLineStart ? "\n" : ""}${chunk}`))
            throw new SyntaxError("The server's output is not JSON.");
          atLineStart = chunk.at(-1) === 10;
          append(chunk);
        };
      },
    }),
  },
  "unread-stderr": {
    about: "It pipes the server's stderr and never reads it, so a server that logs much blocks.",
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        transport._serverParams.stderr = "pipe";
      },
    }),
  },
  "leaves-process": {
    about: "It closes the server's stdin, and never ends a process that stays.",
    transport,
    ...hooks({
      async beforeClose({ transport }) {
        transport._process.kill = () => true;
      },
    }),
  },
  "answers-in-order": {
    about: "It gives each result to the oldest waiting call, so concurrent calls swap results.",
    members(careful) {
      const waiting = [];
      return {
        call: (...args) =>
          new Promise((resolve) => {
            waiting.push(resolve);
            const outcome = careful.call(...args);
            const deliver = () => waiting.shift()(outcome);
            outcome.then(deliver, deliver);
          }),
      };
    },
  },
};
