import { hexToBytes } from "@noble/hashes/utils.js";
import { randomId } from "../seal.ts";

/**
 * Generated values: `{{fill:N}}`, `{{nest:N}}` and `{{bytes:HEX}}`. Each travels through the
 * pipeline as a short stand-in and is expanded only as it is written, so a large response is
 * never held whole. The stand-in contains a random tag, which keeps a client from forging one.
 */

/** `bytes`, `times` over. */
export interface Piece {
  bytes: Uint8Array;
  times: number;
}

const BLOCK_BYTES = 64 * 1024;
const encoder = new TextEncoder();

// Made on first use: a Worker may not draw random numbers while it loads.
let tag: string | undefined;

export function standIn(generator: string, argument: string): string {
  tag ??= randomId(12);
  return `${tag}${generator}:${argument}${tag}`;
}

export const hasGenerated = (text: string) => tag !== undefined && text.includes(tag);

/** The text with each fill cut down to a few letters. It is base64 if the whole of it would be. */
export const withShortFills = (text: string) =>
  hasGenerated(text)
    ? text.replace(new RegExp(`${tag}fill:(\\d+)${tag}`, "g"), (_, count) => "x".repeat(count % 4))
    : text;

/** Raw bytes can make a message undecodable, which the record has to know. */
export function hasInvalidBytes(text: string): boolean {
  if (!hasGenerated(text)) return false;
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  try {
    for (const { bytes } of piecesOf(text)) decoder.decode(bytes, { stream: true });
    return false;
  } catch {
    return true;
  }
}

export const piece = (text: string, times = 1): Piece => ({ bytes: encoder.encode(text), times });

export function piecesOf(text: string): Piece[] {
  if (!hasGenerated(text)) return [piece(text)];
  // A nested value takes the place of its whole string, quotes included.
  const pattern = new RegExp(`"${tag}(nest:\\d+)${tag}"|${tag}(\\w+:\\w+?)${tag}`);
  return text.split(pattern).flatMap((part: string | undefined, index) => {
    if (part === undefined) return [];
    return index % 3 === 0 ? [piece(part)] : generate(part);
  });
}

function generate(recipe: string): Piece[] {
  const [generator, argument = ""] = recipe.split(":");
  if (generator === "bytes") return [{ bytes: hexToBytes(argument), times: 1 }];
  const count = Number(argument);
  if (generator === "fill") return [piece("x", count)];
  const level = '{"type":"object","properties":{"child":';
  return [piece(level, count), piece('{"type":"string"}'), piece("}}", count)];
}

export const lengthOf = (pieces: Piece[]) =>
  pieces.reduce((sum, { bytes, times }) => sum + bytes.length * times, 0);

/** The bytes of `pieces` from `start` up to `end`, in blocks of a bounded size. */
export function* slice(pieces: Piece[], start: number, end: number): Generator<Uint8Array> {
  let offset = 0;
  for (const { bytes, times } of pieces) {
    const length = bytes.length * times;
    const stop = Math.min(end - offset, length);
    for (let from = Math.max(start - offset, 0); from < stop; from += BLOCK_BYTES) {
      const to = Math.min(from + BLOCK_BYTES, stop);
      yield times === 1 ? bytes.subarray(from, to) : repeat(bytes, from, to);
    }
    offset += length;
  }
}

function repeat(unit: Uint8Array, from: number, to: number): Uint8Array {
  const block = new Uint8Array(to - from);
  for (let i = 0; i < block.length; i++) block[i] = unit[(from + i) % unit.length] ?? 0;
  return block;
}
