import { limits } from "../../core/limits.ts";
import { Cut } from "../protocol/cut.ts";
import type { Framing } from "../script/framing.ts";
import { drained } from "./body.ts";

type Body = ReadableStream<Uint8Array>;

type Encoders = Partial<Record<NonNullable<Framing["encoding"]>, (body: Body) => Body>>;

/** Each makes the bytes that are sent. Without one, the runtime compresses them as the header says. */
export const ENCODERS: Encoders = {
  gzip: (body) => body.pipeThrough(new CompressionStream("gzip")),
  deflate: (body) => body.pipeThrough(new CompressionStream("deflate")),
  zstd: (body) => body.pipeThrough(zstdFrame()),
  false_gzip: (body) => body,
  // The runtime corrects a Content-Length that is merely set. It keeps that of this stream, which
  // no body can reach.
  false_length: (body) =>
    body
      .pipeThrough(new CompressionStream("gzip"))
      .pipeThrough(new TransformStream({ flush: () => drained().then(breakOff) }))
      .pipeThrough(new FixedLengthStream(2 * limits.exchangeBytes)),
};

const breakOff = () => Promise.reject(new Cut("abort"));

/** The magic number, no optional field, and a window of 128 KiB, which is larger than any chunk. */
const ZSTD_HEADER = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38);

/** The runtime has no zstd. A frame of raw blocks saves nothing, but takes a decoder (RFC 8878). */
function zstdFrame(): TransformStream<Uint8Array, Uint8Array> {
  const blockHeader = (size: number, isLast: boolean) => {
    const bits = (size << 3) | Number(isLast);
    return Uint8Array.of(bits, bits >> 8, bits >> 16);
  };
  return new TransformStream({
    start: (output) => output.enqueue(ZSTD_HEADER.slice()),
    transform(chunk, output) {
      output.enqueue(blockHeader(chunk.length, false));
      output.enqueue(chunk);
    },
    flush: (output) => output.enqueue(blockHeader(0, true)),
  });
}
