import { closest, distance } from "fastest-levenshtein";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  visit,
} from "yaml";
import * as z from "zod";
import { fitNumbers, parseAsWritten, withPlainNumbers } from "../../core/numbers.ts";
import { describeError, UserError } from "../errors.ts";
import { secretsIn } from "../secrets/collect.ts";
import { remember } from "../secrets/mask.ts";
import { clip } from "../terminal.ts";
import { findPasted } from "./pasted.ts";
import { readText } from "./text.ts";
import { inOlderYaml, keepCommandsAsTyped, keepDigits } from "./yaml-scalars.ts";

const MAX_OBJECTIONS = 10;
/** Room for an anchor in each of many checks, and a stop to aliases that multiply without end. */
const MAX_ALIASES = 10_000;

export type Path = PropertyKey[];

export interface Objection {
  path: Path;
  message: string;
}

/** A YAML or JSON file that a person wrote. Whatever is wrong with it is told with its line. */
export class InputFile {
  readonly value: unknown;
  readonly name: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(name: string) {
    this.name = name;
    const text = readText(name);
    this.#document = parseDocument(text, {
      lineCounter: this.#lines,
      merge: true,
      prettyErrors: false,
      logLevel: "error",
    });
    const pasted = findPasted(text, this.#document);
    if (pasted) throw new UserError(`${this.#place(pasted.offset)}: ${pasted.cause}.`);
    const [error] = this.#document.errors;
    if (error) {
      const cause =
        error.code === "MULTIPLE_DOCS"
          ? 'A second document starts here. Remove the "---"'
          : error.message;
      throw new UserError(`${this.#place(error.pos[0])}: ${cause}.`);
    }
    keepCommandsAsTyped(this.#document);
    keepDigits(this.#document);
    try {
      // By way of JSON, so that an alias is a copy and one that contains itself is refused.
      this.value = parseAsWritten(
        JSON.stringify(this.#document.toJS({ maxAliasCount: MAX_ALIASES })),
      );
    } catch (cause) {
      throw new UserError(`${name}: ${describeError(cause)}. Check its anchors and aliases.`);
    }
    remember(secretsIn(this.value));
    if (this.value === null) throw new UserError(`${name}, line 1: The file is empty.`);
  }

  /** Parses the file, or `value`, which stands for the part of it at `at`. */
  parse<T>(schema: z.ZodType<T>, at: Path = [], value = this.value): T {
    const result = schema.safeParse(withPlainNumbers(value), {
      reportInput: true,
      error: inPlainWords,
    });
    if (result.success) return schema.parse(fitNumbers(schema, value));
    // A misspelt key is the cause of the missing one, so it comes first.
    const { unknown = [], other = [] } = Object.groupBy(result.error.issues, ({ code }) =>
      code === "unrecognized_keys" ? "unknown" : "other",
    );
    throw this.error([...unknown, ...other].map((issue) => toObjection(issue, at)));
  }

  error(objections: Objection[]): UserError {
    return new UserError(this.describe(objections.slice(0, MAX_OBJECTIONS)).join("\n"));
  }

  /** A line for each, which names the file, the line in it, and the field. */
  describe(objections: Objection[]): string[] {
    return objections.map(({ path, message }) => {
      const field = spell(path);
      return `${this.#place(this.#find(path).offset)}: ${field && `${field}: `}${message}`;
    });
  }

  #place(offset: number): string {
    return `${this.name}, line ${this.#lines.linePos(offset).line}`;
  }

  /** Whether the value at `path` has an anchor, on itself or inside. */
  hasAnchor(path: Path): boolean {
    const { node } = this.#find(path);
    let found = false;
    visit(isNode(node) ? node : null, (_, each) => {
      found ||= isNode(each) && Boolean(each.anchor);
    });
    return found;
  }

  /** The word at `path`, and what YAML 1.1 reads it as, if that is not what it was read as here. */
  inOlderYaml(path: Path): { word: string; meaning: string } | undefined {
    const node = this.#resolve(this.#find(path).node);
    if (!isScalar(node) || this.#document.directives?.yaml.version === "1.1") return undefined;
    const meaning = inOlderYaml(node);
    return meaning === undefined ? undefined : { word: node.source ?? "", meaning };
  }

  /** The node at `path`, and where the last part of the path that exists begins. */
  #find(path: Path): { node: unknown; offset: number } {
    let node: unknown = this.#document.contents;
    let offset = startOf(node) ?? 0;
    for (const key of path) {
      node = this.#resolve(node);
      const pair = this.#pairsOf(node).find(
        (it) => isScalar(it.key) && String(it.key.value) === String(key),
      );
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      offset = startOf(pair?.key ?? node) ?? offset;
    }
    return { node, offset };
  }

  /** The pairs of a mapping, and after them those that it merges in with `<<`. */
  #pairsOf(node: unknown): Pair[] {
    if (!isMap(node)) return [];
    const merged = node.items.find(({ key }) => isScalar(key) && key.source === "<<")?.value;
    const sources = isSeq(merged) ? merged.items : [merged];
    return [...node.items, ...sources.flatMap((source) => this.#pairsOf(this.#resolve(source)))];
  }

  #resolve(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.#document) : node;
  }
}

function unknownKey(key: string, known: string[]): string {
  const nearest = closest(key, known);
  return distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, key.length / 3)
    ? `Unknown key. Did you mean "${nearest}"?`
    : `Unknown key. The keys here are ${known.join(", ")}.`;
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

const spell = (path: Path) =>
  path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .replace(/^\./, "");

const TYPE_NAMES: Record<string, string> = {
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
  array: "a list",
  string: "text",
};

const inPlainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "invalid_type") return `Give ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
  if (issue.code === "invalid_value") return `Give one of ${issue.values.join(", ")}.`;
  if (issue.code === "too_small") return "It must not be empty.";
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  return unknownKey(issue.keys[0] ?? "", Object.keys(issue.inst.shape));
};

function toObjection(issue: z.core.$ZodIssue, at: Path): Objection {
  const path = [...at, ...issue.path];
  const { code, input, message } = issue;
  if (code === "unrecognized_keys") return { path: [...path, ...issue.keys.slice(0, 1)], message };
  if (code === "custom") return { path, message };
  const got = input === undefined ? "Missing" : `Got ${clip(JSON.stringify(input), 60)}`;
  return { path, message: `${got}. ${message}` };
}
