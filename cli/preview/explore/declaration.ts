/**
 * In code mode, a model gets a tool's arguments as a TypeScript type. This reads that type back into
 * JSON Schema, so that it can be compared with the server's.
 */

import { type JsonObject, tryParse } from "../../../core/json.ts";

const DECLARATION =
  /\s*(?:exec tool declaration:\s*)?```ts\s+declare const tools: \{[^(]*\(\w+\??: (?!.*declare const tools: )/s;
const TOKEN = /\/\/.*|"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*|[\p{L}\p{N}_$]+|\S/gu;
const PLAIN_TYPES = ["string", "number", "boolean", "null"];

/** A description's own words, and the schema of the declaration after them if that can be read. */
export function splitDeclaration(description: string): { words: string; schema?: JsonObject } {
  const match = DECLARATION.exec(description);
  if (!match) return { words: description };
  const words = description.slice(0, match.index);
  const tokens = description.slice(match.index + match[0].length).match(TOKEN) ?? [];
  try {
    return { words, schema: new TypeReader(tokens).type() };
  } catch {
    return { words };
  }
}

class TypeReader {
  /** The next one is last. */
  readonly #tokens: string[];

  constructor(tokens: string[]) {
    this.#tokens = tokens.toReversed();
  }

  type(): JsonObject {
    const [first, ...others] = this.#list("|", () => {
      const allOf = this.#list("&", () => this.#single());
      return allOf.length > 1 ? { allOf } : allOf[0];
    });
    if (others.length === 0) return first;
    const anyOf = [first, ...others];
    const areValues = anyOf.every((it) => "enum" in it && it.type === first.type);
    return areValues ? { ...first, enum: anyOf.flatMap((it) => it.enum) } : { anyOf };
  }

  #single(): JsonObject {
    const token = this.#next();
    if (token === "{") return this.#object();
    if (token === "(") return this.#until(")", this.type());
    if (token === "[") {
      const prefixItems = this.#list(",", () => this.type());
      return this.#until("]", { type: "array", prefixItems });
    }
    if (token === "Array" && this.#take("<"))
      return this.#until(">", { type: "array", items: this.type() });
    if (PLAIN_TYPES.includes(token)) return { type: token };
    if (["unknown", "any", "never"].includes(token)) return {};
    const value: unknown = JSON.parse(token);
    return { type: typeof value, enum: [value] };
  }

  #object(): JsonObject {
    const properties = new Map<string, JsonObject>();
    const required: string[] = [];
    let others: JsonObject = {};
    while (!this.#take("}")) {
      const comments = [];
      while (this.#tokens.at(-1)?.startsWith("//")) comments.push(this.#next().slice(2).trim());
      if (this.#take("[")) {
        while (this.#next() !== "]");
        this.#until(":", undefined);
        others = this.type();
      } else {
        const token = this.#next();
        const name = `${tryParse(token) ?? token}`;
        if (!this.#take("?")) required.push(name);
        this.#until(":", undefined);
        const description = comments.join("\n");
        properties.set(name, { ...this.type(), ...(description && { description }) });
      }
      this.#take(";");
    }
    return {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
      ...(Object.keys(others).length > 0 && { additionalProperties: others }),
    };
  }

  #list(separator: string, read: () => JsonObject): [JsonObject, ...JsonObject[]] {
    const items: [JsonObject, ...JsonObject[]] = [read()];
    while (this.#take(separator)) items.push(read());
    return items;
  }

  /** Gives `value`, once the token that has to follow it is read. */
  #until<T>(token: string, value: T): T {
    if (this.#take(token)) return value;
    throw new SyntaxError(`Expected ${token}`);
  }

  #take(token: string): boolean {
    return this.#tokens.at(-1) === token && this.#tokens.pop() !== undefined;
  }

  #next(): string {
    const token = this.#tokens.pop();
    if (token === undefined) throw new SyntaxError("The type breaks off");
    return token;
  }
}
