import { type FetchLike, isJsonContentType } from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";

type Rewrite = (text: string) => string;

/** A fetch whose responses have each JSON-RPC message rewritten, in a JSON body or in an event. */
export function rewriteResponses(next: FetchLike, rewrite: Rewrite): FetchLike {
  return async (url, init) => {
    const response = await next(url, init);
    // Since 2026-07-28, which has this header, a JSON-RPC error can come with a 400.
    const mayBeError = response.status === 400 && new Headers(init?.headers).has("mcp-method");
    if (!response.body || !(response.ok || mayBeError)) return response;
    const type = response.headers.get("content-type");
    if (isJsonContentType(type)) return new Response(rewrite(await response.text()), response);
    if (!/^text\/event-stream\b/i.test(type ?? "")) return response;
    const events = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(rewriteEvents(rewrite))
      .pipeThrough(new TextEncoderStream());
    return new Response(events, response);
  };
}

function rewriteEvents(rewrite: Rewrite): TransformStream<string, string> {
  let parser: ReturnType<typeof createParser>;
  return new TransformStream({
    start(controller) {
      parser = createParser({
        onRetry: (ms) => controller.enqueue(`retry: ${ms}\n\n`),
        onEvent({ id, event = "message", data }) {
          const lines = [
            `event: ${event}`,
            ...(id === undefined ? [] : [`id: ${id}`]),
            ...rewrite(data)
              .split("\n")
              .map((line) => `data: ${line}`),
          ];
          controller.enqueue(`${lines.join("\n")}\n\n`);
        },
      });
    },
    transform: (chunk) => parser.feed(chunk),
  });
}
