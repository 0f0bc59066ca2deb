import type { Repair } from "./repair.ts";

/**
 * Reads an event stream whose lines end with CR alone, which is valid. The SDK's parser holds a
 * last CR back in case LF follows, so it never delivers the last event.
 */
export const lineEnds: Repair = () => ({
  fetch: (next) => async (url, init) => {
    const response = await next(url, init);
    const isStream = /^text\/event-stream\b/i.test(response.headers.get("content-type") ?? "");
    if (!isStream || !response.body) return response;

    let afterCr = false;
    const withLf = new TransformStream<string, string>({
      transform(text, output) {
        const rest = afterCr && text.startsWith("\n") ? text.slice(1) : text;
        afterCr = text.endsWith("\r");
        output.enqueue(rest.replace(/\r\n?/g, "\n"));
      },
    });
    const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(withLf);
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  },
});
