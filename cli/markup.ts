import { inert } from "./terminal.ts";

/** HTML or XML that is safe as it stands. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Value = string | number | Markup | false | undefined | Value[];

/** A template of HTML or XML. Whatever is put into it stays text, unless it is markup itself. */
export const markup = (parts: TemplateStringsArray, ...values: Value[]) =>
  new Markup(String.raw({ raw: parts }, ...values.map(render)));

function render(value: Value): string {
  if (value instanceof Markup) return value.text;
  if (Array.isArray(value)) return value.map(render).join("");
  if (value === false || value === undefined) return "";
  return inert(String(value)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
