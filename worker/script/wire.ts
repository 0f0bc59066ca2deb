import { concatBytes } from "@noble/hashes/utils.js";
import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { Payload } from "../protocol/answer.ts";
import { sleep } from "../sleep.ts";
import { Cut } from "./effects/cut.ts";
import type { Framing } from "./effects/frame.ts";
import type { Part } from "./encode.ts";
import type { Point } from "./fields.ts";

const MAX_CHUNK_BYTES = 64 * 1024;
/** The runtime discards what it has not yet written when a stream fails. */
const DRAIN_BEFORE_ABORT_MS = 25;

export interface Wire {
  framing: Framing;
  /** Aborts when nothing more may be written. A `Cut` for its reason says how to end. */
  signal: AbortSignal;
  stopsAt(point: Point): boolean;
  reach(point: Point): Promise<void>;
  /** Called as a message's last bytes leave, so the record is never behind the client. */
  sent(payload: Payload, isResponse: boolean): void;
  /** Called once, however the body ends. */
  closed(byClient: boolean): void;
}

/** A body that pulls from `parts` only as fast as the client reads. */
export function write(parts: AsyncIterable<Part>, wire: Wire): ReadableStream<Uint8Array> {
  const chunks = paced(parts, wire);
  let open = true;

  async function finish(controller: ReadableStreamDefaultController, reason: unknown) {
    if (!open) return;
    open = false;
    wire.closed(false);
    if (reason instanceof Cut && reason.how === "end") return controller.close();
    await new Promise((resolve) => setTimeout(resolve, DRAIN_BEFORE_ABORT_MS));
    // The runtime logs what a stream fails with, and only a bug of ours is worth that.
    controller.error(reason instanceof Problem ? new Cut("abort") : reason);
  }

  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        wire.signal.addEventListener("abort", () => finish(controller, wire.signal.reason));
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
        wire.closed(true);
      },
    },
    { highWaterMark: 0 },
  );
}

/** A body that fails before its headers are written, which closes the connection. */
export const brokenBody = (reason: unknown) =>
  new ReadableStream({ start: (controller) => controller.error(reason) });

async function* paced(parts: AsyncIterable<Part>, wire: Wire): AsyncGenerator<Uint8Array> {
  const { chunkDelayMs = 0 } = wire.framing;
  let held: Uint8Array = new Uint8Array();
  let total = 0;

  for await (const part of parts) {
    if (part instanceof Uint8Array) {
      total += part.length;
      if (total > limits.exchangeBytes) throw new Cut("abort");
      held = held.length === 0 ? part : concatBytes(held, part);
      // The last chunk is held back until it is known whether the message ends with it.
      for (let size = chunkSize(held, wire.framing); size < held.length; ) {
        yield held.subarray(0, size);
        held = held.subarray(size);
        size = chunkSize(held, wire.framing);
        if (chunkDelayMs > 0) await sleep(chunkDelayMs, wire.signal);
      }
      continue;
    }
    if ("point" in part && !wire.stopsAt(part.point)) continue;
    if ("sent" in part && part.sent) wire.sent(part.sent, part.isResponse);
    if (held.length > 0) yield held;
    held = new Uint8Array();
    if ("point" in part) await wire.reach(part.point);
  }
}

function chunkSize(bytes: Uint8Array, { chunkBytes = MAX_CHUNK_BYTES, splitCharacters }: Framing) {
  if (!splitCharacters) return chunkBytes;
  const leadByte = bytes.subarray(0, chunkBytes).findIndex((byte) => byte >= 0xc0);
  return leadByte === -1 ? chunkBytes : leadByte + 1;
}
