// Turns whatever a client gives or throws into text, and loses none of what it says.
import { EventEmitter } from "node:events";

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** One line of JSON. Some readers of lines also break at these three characters. */
export function jsonLine(value: unknown): string {
  const escaped = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value ?? null).replace(/[\u0085\u2028\u2029]/g, escaped);
}

/** Its message, its fields and its causes. A stack's line numbers could pass for a status. */
export function describeError(error: unknown, outer: unknown[] = []): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : jsonLine(plain(error));
  const { name: _, message: __, stack, cause, ...fields } = error;
  const seen = [...outer, error];
  const causes = [error.cause, ...(error instanceof AggregateError ? error.errors : [])]
    .filter((each) => each !== undefined && !seen.includes(each))
    .map((each) => `Caused by: ${describeError(each, seen)}`);
  const details = jsonLine(plain(fields, seen));
  const text = error.message || error.name;
  return [details === "{}" ? text : `${text} ${details}`, ...causes].join("\n");
}

/** Deeper than any content that a case looks for, and well within the stack. */
const MAX_DEPTH = 200;

/** `JSON.stringify` throws on a cycle or a BigInt, and writes a Map or an Error as `{}`. */
export function plain(value: unknown, outer: unknown[] = [], met = new Set<object>()): unknown {
  if (typeof value === "bigint") return String(value);
  if (!isObject(value)) return value;
  if (outer.length > MAX_DEPTH || outer.includes(value) || met.has(value)) return "[left out]";
  // A socket or a request leads to most of the process's objects.
  if (value instanceof EventEmitter) return `[${value.constructor.name}]`;
  const inner = (each: unknown) => plain(each, [...outer, value], met);
  if (value instanceof Error) return describeError(value, outer);
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (value instanceof Map) return inner(Object.fromEntries(value));
  if (value instanceof Set || Array.isArray(value)) return Array.from(value, inner);
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  // Each of a library's tools may refer to its client, which is written once.
  if (value.constructor !== Object) met.add(value);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inner(each)]));
}
