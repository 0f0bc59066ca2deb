import { isObject } from "../../core/json.ts";
import { byteSize, limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { standIn } from "./generated.ts";

/** What the placeholders in a script's strings stand for. */
export interface Values {
  incoming: Incoming;
  invocation: number;
  /** The URL that the client used for this run. */
  url: string;
  /** It names the run and does not open it, so it may stand where a model or a stranger reads it. */
  issuerKey(): string;
  /** When the rule's `forMs` window closes. */
  windowEnd?: number | undefined;
  response?: unknown;
  /** Of an injected message: its place from 1, and how many there are. */
  index?: number;
  count?: number;
}

const windowEnd = (values: Values) => values.windowEnd ?? Date.now();

/** Those that give a string are always text. The others keep their type when they stand alone. */
const placeholders: Record<string, (values: Values) => unknown> = {
  invocation: ({ invocation }) => String(invocation),
  id: ({ incoming }) => incoming.id,
  otherId: ({ incoming: { id } }) => (typeof id === "number" ? id + 1_000_000 : `${id}-other`),
  retypedId: ({ incoming: { id } }) => (typeof id === "number" ? String(id) : Number(id) || 0),
  progressToken: ({ incoming }) => incoming.meta.progressToken ?? null,
  revision: ({ incoming }) => incoming.revision ?? "",
  response: ({ response }) => response ?? null,
  index: ({ index }) => index ?? 1,
  remaining: ({ index = 1, count = 1 }) => count - index + 1,
  secondsLeft: (values) => Math.max(0, Math.ceil((windowEnd(values) - Date.now()) / 1000)),
  windowEndDate: (values) => new Date(Math.ceil(windowEnd(values) / 1000) * 1000).toUTCString(),
  url: ({ url }) => url,
  resourceMetadataUrl: ({ url }) => resourceMetadataUrl(url),
  issuer: ({ url, issuerKey }) => issuerUrl(url, issuerKey()),
  schemaUrl: ({ url, issuerKey }) => new URL(`/mcp/${issuerKey()}/schema.json`, url).href,
};

export const issuerUrl = (url: string, key: string) => new URL(`/oauth/${key}`, url).href;

export function resourceMetadataUrl(url: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}/.well-known/oauth-protected-resource${pathname}`;
}

export const PLACEHOLDER_NAMES = Object.keys(placeholders);

const NAMES = PLACEHOLDER_NAMES.join("|");
const GENERATED = /(?:fill|nest):\d{1,8}|bytes:(?:[0-9a-fA-F]{2}){1,64}/.source;
const ANY = new RegExp(`\\{\\{\\{\\{|\\{\\{(?:(${NAMES})|(${GENERATED}))\\}\\}`, "g");
const ALONE = new RegExp(`^\\{\\{(${NAMES})\\}\\}$`);

/** Whether a text has a placeholder in it, and not just an escaped `{{`. */
export const hasPlaceholder = (text: string) =>
  text.matchAll(ANY).some(([match]) => match !== "{{{{");

/** Keeps a person's text from being read as placeholders. */
export const literal = (text: string) => text.replaceAll("{{", "{{{{");

export const literalJson = (value: unknown) => mapStrings(value, literal);

function mapStrings(node: unknown, map: (text: string) => unknown): unknown {
  if (typeof node === "string") return map(node);
  if (Array.isArray(node)) return node.map((item) => mapStrings(item, map));
  if (!isObject(node)) return node;
  return Object.fromEntries(
    Object.entries(node).map(([key, value]) => [key, mapStrings(value, map)]),
  );
}

/** Fills in the placeholders of a JSON value. Unknown ones stay as they are. */
export function render(template: unknown, values: Values): unknown {
  const lookUp = budgeted(values);
  return mapStrings(template, (text) => {
    const alone = ALONE.exec(text)?.[1];
    return alone ? lookUp(alone) : interpolate(text, lookUp);
  });
}

export const renderText = (template: string, values: Values) =>
  interpolate(template, budgeted(values));

/** As `renderText`, but the id is spelled as JSON, whether or not the script put it in quotes. */
export function renderBody(template: string, values: Values): string {
  const lookUp = budgeted(values);
  return interpolate(template.replaceAll('"{{id}}"', "{{id}}"), (name) =>
    name === "id" ? JSON.stringify(lookUp(name)) : lookUp(name),
  );
}

function interpolate(template: string, lookUp: (name: string) => unknown): string {
  return template.replace(ANY, (_, name?: string, recipe?: string) => {
    if (recipe) {
      const [generator = "", argument = ""] = recipe.split(":");
      return standIn(generator, argument);
    }
    if (!name) return "{{";
    const value = lookUp(name);
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}

/** A client chooses the size of its id, and a script how often to repeat it: bound the product. */
function budgeted(values: Values) {
  let left = limits.placeholderBytes;
  return (name: string) => {
    const value = placeholders[name]?.(values);
    left -= JSON.stringify(value).length;
    if (left >= 0) return value;
    const message = `The script's placeholders expand to more than ${byteSize(limits.placeholderBytes)} in one message. Use {{fill:N}} for large values.`;
    throw new Problem(413, "too_large", message);
  };
}
