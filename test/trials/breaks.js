// Ways to break the careful client. Each gives fields of a mutant, which driver.js explains.
import { setTimeout as sleep } from "node:timers/promises";
import { mendResponses } from "../../clients/careful/responses.ts";

export const hooks = (all) => ({ outer: () => all });
export const onFetch = (fetch) => ({ inner: () => ({ fetch }) });
export const bodyOf = (init) => (init?.body?.[0] === "{" ? JSON.parse(init.body) : {});

export const onResult = (change) => ({
  members: (careful) => ({ call: (...args) => careful.call(...args).then(change) }),
});

/** Calls again, up to `times`, after each error that `when` accepts. */
export const retry = (when, times = 1, pauseMs = 100) => ({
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

export const callWith = (more) =>
  hooks({
    call: (next) => (client, params, options) => next(client, params, { ...options, ...more }),
  });

export const onAnswer = (method, change) =>
  hooks({ beforeConnect: ({ transport }) => mendResponses(transport, method, change) });

/** Never sends the messages that `when` accepts. */
export const withhold = (when) =>
  onFetch(
    (next) => async (url, init) =>
      when(bodyOf(init)) ? new Response(null, { status: 202 }) : next(url, init),
  );

export const dropHeader = (name) =>
  onFetch((next) => (url, init) => {
    const headers = new Headers(init?.headers);
    headers.delete(name);
    return next(url, { ...init, headers });
  });

export const readRetryAfter = (read) =>
  onFetch((next) => async (url, init) => {
    const response = await next(url, init);
    const headers = new Headers(response.headers);
    if (!headers.has("retry-after")) return response;
    headers.set("retry-after", read(headers.get("retry-after")));
    return new Response(response.body, { status: response.status, headers });
  });

/** Passes each event stream through `read`, a generator from chunks of bytes to text. */
export const onStream = (read) =>
  onFetch((next) => async (url, init) => {
    const response = await next(url, init);
    if (!response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
    const text = ReadableStream.from(read(response.body, init));
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  });

export async function* eventsOf(body, end = /\r\n\r\n|\n\n|\r\r/) {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split(end);
    rest = events.pop();
    for (const event of events) yield `${event}\n\n`;
  }
}

export const onEvent = (change) =>
  onStream(async function* (body) {
    for await (const event of eventsOf(body)) yield change(event);
  });

/** Gives `change(response, request)` in place of each HTTP response, unless that is undefined. */
export const onResponse = (change) =>
  onFetch((next) => async (url, init) => {
    const response = await next(url, init);
    return (await change(response, { ...init, rpc: bodyOf(init), url })) ?? response;
  });

/** Lets `change` alter each message in place, before it is sent. */
export const onSend = (change) =>
  hooks({
    beforeConnect({ transport }) {
      const send = transport.send.bind(transport);
      transport.send = (message, options) => {
        change(message);
        return send(message, options);
      };
    },
  });

export const onProvider = (provider) => hooks({ provider });
