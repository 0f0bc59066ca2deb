import { parseAsWritten } from "../../../../core/numbers.ts";
import type { Issue } from "../../../../worker/types.ts";
import { arrayOf, objectOf, type Shape } from "./shape.ts";

/** A value as it is being typed, when it may not be a value yet. */
export interface Draft {
  /** Random, since a draft outlives the page that made it. */
  id: number;
  /** Its name in a group or a map. */
  key: string;
  text: string;
  items: Draft[];
}

export function toDraft(shape: Shape, value: unknown, key = ""): Draft {
  const draft = { id: Math.random(), key, text: "", items: [] };
  switch (shape.type) {
    case "list":
      return { ...draft, items: arrayOf(value).map((item) => toDraft(shape.item, item)) };
    case "map": {
      const entries = Object.entries(objectOf(value));
      return { ...draft, items: entries.map(([name, item]) => toDraft(shape.item, item, name)) };
    }
    case "group": {
      const items = shape.members.map(({ name, shape, fallback }) =>
        toDraft(shape, objectOf(value)[name] ?? fallback, name),
      );
      return { ...draft, items };
    }
    case "choice":
      return { ...draft, text: String(value ?? shape.options[0]) };
    case "json":
      return { ...draft, text: JSON.stringify(value) ?? "" };
    default:
      return { ...draft, text: String(value ?? "") };
  }
}

/**
 * An empty field is left out, so it takes its default. Text that is no number is passed on for
 * the Worker to refuse. `issues` gains only the mistakes that JSON could not carry there.
 */
export function toValue(shape: Shape, draft: Draft, path: string, issues: Issue[]): unknown {
  const { text, items } = draft;
  const within = (inner: Shape, item: Draft | undefined, step: string | number) =>
    item && toValue(inner, item, `${path}.${step}`, issues);

  switch (shape.type) {
    case "list":
      return items.map((item, index) => within(shape.item, item, index) ?? "");
    case "map":
      for (const [index, { key }] of items.entries()) {
        if (items.findIndex((other) => other.key === key) < index)
          issues.push({ path: `${path}.${key}`, message: "This name is here twice. Remove one." });
      }
      return Object.fromEntries(
        items.map((item) => [item.key, within(shape.item, item, item.key) ?? ""]),
      );
    case "group":
      return Object.fromEntries(
        shape.members.map(({ name, shape }, index) => [name, within(shape, items[index], name)]),
      );
    case "flag":
      return text === "true";
    case "number":
      if (!text.trim()) return undefined;
      return Number.isFinite(Number(text)) ? Number(text) : text.trim();
    case "json":
      try {
        return text.trim() ? parseAsWritten(text) : undefined;
      } catch {
        issues.push({ path, message: 'This is not JSON. Text needs quotes: "like this".' });
        return undefined;
      }
    default:
      return text || undefined;
  }
}

export const withItem = (draft: Draft, item: Draft): Draft => ({
  ...draft,
  items: draft.items.map((old) => (old.id === item.id ? item : old)),
});
