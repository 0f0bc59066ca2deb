import type { Framing } from "../script/framing.ts";
import { piece } from "../script/generated.ts";
import { within } from "../sleep.ts";
import { eolOf, keepAlive } from "./encode.ts";

/** Cloudflare's edge and many proxies drop a stream that has been idle for a minute or a few. */
export const IDLE_MS = 20_000;

/** The same chunks of a stream of events, with a keep-alive after each silence between two events. */
export async function* withKeepAlives(
  chunks: AsyncGenerator<Uint8Array>,
  framing: Framing & { keepAliveMs: number },
  signal: AbortSignal,
  atOnce: boolean,
): AsyncGenerator<Uint8Array> {
  const blankLine = eolOf(framing).repeat(2);
  let tail = blankLine;
  if (atOnce) yield piece(keepAlive(framing)).bytes;
  for (;;) {
    const next = chunks.next();
    const comesInTime = () =>
      within<true>(framing.keepAliveMs, signal, (deliver) => {
        const done = () => deliver(true);
        next.then(done, done);
        return () => {};
      });
    while (tail === blankLine && !(await comesInTime())) yield piece(keepAlive(framing)).bytes;

    const { done, value } = await next;
    if (done) return;
    tail = (tail + String.fromCharCode(...value.slice(-4))).slice(-blankLine.length);
    yield value;
  }
}
