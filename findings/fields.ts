/** What a script has its server send beside the content, and whether a client passed that on. */

import { asObject, isObject, type JsonObject } from "../core/json.ts";
import type { Revision } from "../core/revisions.ts";
import type { Row } from "./rows.ts";
import type { Script } from "./run.ts";
import { unescaped } from "./words.ts";

/** A value that holds no others, with the keys that lead to it. */
export interface Field {
  path: string[];
  value: unknown;
}

/** The revision that brought in each field which a client is to keep. */
const SINCE: Record<string, Revision> = {
  description: "2025-03-26",
  annotations: "2025-03-26",
  mimeType: "2025-03-26",
  uri: "2025-03-26",
  role: "2025-03-26",
  size: "2025-06-18",
  title: "2025-06-18",
  outputSchema: "2025-06-18",
  lastModified: "2025-06-18",
  _meta: "2025-06-18",
  icons: "2025-11-25",
};

/** They lead to an object of the protocol's that has such fields. */
const OWNERS = /^(content|contents|messages|resource|-?\d*)$/;

export const fieldsIn = (value: unknown, path: string[] = []): Field[] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, each]) => fieldsIn(each, [...path, key]))
    : [{ path, value }];

/** The protocol's name for the field that a value is in. */
export const nameOf = ({ path }: Field): string => path.find((key) => !OWNERS.test(key)) ?? "";

export const isKnownIn = (revision: Revision, field: Field): boolean =>
  Object.hasOwn(SINCE, nameOf(field)) && field.path.every((key) => (SINCE[key] ?? "") <= revision);

/** The one effect of this kind that a request can have met. Undefined if there may be several. */
export function effectOn(row: Row, { rules = [] }: Script, kind: string): JsonObject | undefined {
  const effects = rules
    .filter(({ when: { method = "*" } = {} }) => ["*", "request", row.method].includes(method))
    .flatMap((rule) => rule.do)
    .filter(
      ({ effect, code = -32603 }) =>
        effect === kind && (kind !== "error" || code === row.errorCode),
    );
  const distinct = new Set(effects.map((it) => JSON.stringify(it)));
  return row.faults.includes(kind) && distinct.size === 1 ? effects[0] : undefined;
}

/** What the script put into the result that a request got. */
export function fieldsOfResult(row: Row, script: Script): Field[] {
  const {
    tools = [],
    extraTools = [],
    extraResources = [],
    extraPrompts = [],
  } = script.server ?? {};
  if (row.faults.includes("edit"))
    return Object.entries(asObject(effectOn(row, script, "edit")?.set))
      .filter(([pointer]) => pointer.startsWith("/result/"))
      .flatMap(([pointer, value]) => fieldsIn(value, pointer.split("/").slice(2)));
  if (row.faults.includes("reply")) return [];
  if (row.method === "resources/read")
    return fieldsIn(extraResources.find(({ uri }) => uri === row.name)?.contents);
  if (row.method === "prompts/get")
    return fieldsIn(extraPrompts.find(({ name }) => name === row.name)?.messages);
  return fieldsIn([...tools, ...extraTools].find(({ name }) => name === row.name)?.result);
}

/** Languages differ in the case and the separators of names, and in how they print a value. */
const squashed = (text: unknown) => `${text}`.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** A text of this length is found by itself. Anything shorter is looked for after its key. */
const DISTINCT = 8;

/** Those of `fields` that `passedOn` lacks. */
export function lostFields(fields: Field[], passedOn: string): Field[] {
  const text = squashed(unescaped(passedOn).replace(/\\+[nrt]/g, ""));
  return fields.filter(({ path, value }) => {
    // A null may stand for an absent field, and a placeholder's value is not known here.
    if (value === null || value === undefined || `${value}`.includes("{{")) return false;
    const wanted = squashed(value);
    if (wanted.length >= DISTINCT) return !text.includes(wanted);
    const key = path.at(-1) === "0" ? path.at(-2) : path.at(-1);
    // Some languages print the value's type before it.
    return !/^\d+$/.test(`${key}`) && !new RegExp(`${squashed(key)}\\D{0,8}${wanted}`).test(text);
  });
}

/**
 * Whether a value is the protocol's own object, which has a place for all its fields. One with
 * other keys than `keys` is of a type of the client's own, which need not.
 */
const hasOnly =
  (keys: string) =>
  (value: unknown): value is JsonObject =>
    isObject(value) &&
    Object.entries(value).every(
      ([key, each]) => each === null || keys.split(" ").map(squashed).includes(squashed(key)),
    );

export const isProtocolTool = hasOnly(
  "name title description inputSchema outputSchema annotations icons execution _meta",
);

export const isProtocolResult = hasOnly(
  "content contents messages description structuredContent isError resultType ttlMs cacheScope _meta",
);
