import { concatBytes } from "@noble/hashes/utils.js";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { Payload } from "../protocol/answer.ts";
import { Cut } from "../protocol/cut.ts";
import { type Framing, MAX_CHUNK_BYTES } from "../script/framing.ts";
import type { Outgoing } from "../script/pipeline.ts";
import { sleep } from "../sleep.ts";
import type { Part } from "./encode.ts";
import { IDLE_MS, withKeepAlives } from "./keep-alive.ts";

const DRAIN_STEPS = 5;
const DRAIN_STEP_MS = 5;

/**
 * The runtime discards what it has not yet written when a stream fails. The pause is in steps, since
 * a busy machine could spend the whole of a single one without giving the runtime a turn.
 */
export async function drained(): Promise<void> {
  for (let step = 0; step < DRAIN_STEPS; step++) await scheduler.wait(DRAIN_STEP_MS);
}

export interface BodyOptions extends Pick<Outgoing, "framing" | "stopAt"> {
  /** Aborts when nothing more may be written. A `Cut` for its reason says how to end. */
  signal: AbortSignal;
  /** It is a listening stream, which gets a comment at once, since a proxy may hold its headers. */
  idles?: boolean;
  /** Called as a message's last bytes leave, so the record is never behind the client. */
  sent(payload: Payload, isResponse: boolean): void;
  /** Called once, however the body ends. */
  closed(byClient: boolean): void;
}

/** A body that pulls from `parts` only as fast as the client reads. */
export function writeBody(
  parts: AsyncIterable<Part>,
  options: BodyOptions,
): ReadableStream<Uint8Array> {
  const { framing, signal, idles = false } = options;
  const { keepAliveMs = idles ? IDLE_MS : undefined } = framing;
  const due = paced(parts, options);
  const chunks = keepAliveMs
    ? withKeepAlives(due, { ...framing, keepAliveMs }, signal, idles)
    : due;
  let open = true;

  async function finish(controller: ReadableStreamDefaultController, reason: unknown) {
    if (!open) return;
    open = false;
    options.closed(false);
    if (reason instanceof Cut && reason.how === "end") return controller.close();
    await drained();
    // The runtime logs what a stream fails with, and only a bug of ours is worth that.
    controller.error(reason instanceof Problem ? new Cut("abort") : reason);
  }

  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        signal.addEventListener("abort", () => finish(controller, signal.reason));
      },
      async pull(controller) {
        try {
          const { done, value } = await chunks.next();
          if (done) await finish(controller, new Cut("end"));
          else if (open) controller.enqueue(value);
        } catch (reason) {
          await finish(controller, reason);
        }
      },
      cancel() {
        if (!open) return;
        open = false;
        options.closed(true);
      },
    },
    { highWaterMark: 0 },
  );
}

/** A body that fails before its headers are written, which closes the connection. */
export const brokenBody = (reason: unknown) =>
  new ReadableStream({ start: (controller) => controller.error(reason) });

/** The chunks to write, each when it is due. */
export async function* paced(
  parts: AsyncIterable<Part>,
  options: Omit<BodyOptions, "closed">,
): AsyncGenerator<Uint8Array> {
  const { chunkDelayMs = 0 } = options.framing;
  let held: Uint8Array = new Uint8Array();
  let total = 0;

  for await (const part of parts) {
    if (part instanceof Uint8Array) {
      total += part.length;
      if (total > limits.exchangeBytes) throw new Cut("abort");
      held = held.length === 0 ? part : concatBytes(held, part);
      // The last chunk is held back until it is known whether the message ends with it.
      for (let size = chunkSize(held, options.framing); size < held.length && !isCrLf(held); ) {
        yield held.subarray(0, size);
        held = held.subarray(size);
        size = chunkSize(held, options.framing);
        if (chunkDelayMs > 0) await sleep(chunkDelayMs, options.signal);
      }
      continue;
    }
    const stop = "point" in part && options.stopAt(part.point);
    if ("point" in part && !stop) continue;
    if ("sent" in part && part.sent) options.sent(part.sent, part.isResponse);
    if ("sent" in part && !part.isResponse && options.framing.together) continue;
    if (isCrLf(held) && chunkSize(held, options.framing) === 1) {
      yield held.subarray(0, 1);
      held = held.subarray(1);
      if (chunkDelayMs > 0) await sleep(chunkDelayMs, options.signal);
    }
    if (held.length > 0) yield held;
    held = new Uint8Array();
    if (stop) await stop();
  }
  if (held.length > 0) yield held;
}

const [LF, CR, FIRST_LEAD_BYTE] = [0x0a, 0x0d, 0xc0];

/** A client may take an event at its last CR and hang up, so the message counts as sent before that. */
const isCrLf = (bytes: Uint8Array) => bytes.length === 2 && bytes[0] === CR && bytes[1] === LF;

function chunkSize(bytes: Uint8Array, framing: Framing) {
  const { chunkBytes = MAX_CHUNK_BYTES, splitCharacters = false, splitLineEnds = false } = framing;
  if (!splitCharacters && !splitLineEnds) return chunkBytes;
  const endsChunk = (byte: number) =>
    byte >= FIRST_LEAD_BYTE ? splitCharacters : splitLineEnds && (byte === CR || byte === LF);
  const last = bytes.subarray(0, chunkBytes).findIndex(endsChunk);
  return last === -1 ? chunkBytes : last + 1;
}

/** The whole body, so that it can be sent with its length. One that is long or breaks stays a stream. */
export async function gathered(
  body: ReadableStream<Uint8Array>,
): Promise<Uint8Array | ReadableStream<Uint8Array>> {
  const [ahead, whole] = body.tee();
  let bytes: Uint8Array = new Uint8Array();
  const reader = ahead.getReader();
  try {
    while (bytes.length <= 2 * MAX_CHUNK_BYTES) {
      const { done, value } = await reader.read();
      if (done) return bytes;
      bytes = concatBytes(bytes, value);
    }
    void reader.cancel();
  } catch {
    // The other branch fails in the same way, where the client sees it.
  }
  return whole;
}
