import { mask, maskedJson, rememberKeysIn } from "./secrets/mask.ts";

/** Control characters but newline and tab, the marks that reorder text, and what XML forbids. */
const UNSAFE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;
const GAP = "  ";
const NARROWEST_COLUMN = 30;

const spelledOut = (text: string) =>
  text.replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Text that is safe to show: it has no secret, and nothing that a terminal would obey. */
export const inert = (text: string) => spelledOut(mask(text));

/** The same on one line, so that it cannot pass for a line of ours. */
export const inertLine = (text: string) => inert(text).replace(/[\n\t][\n\t ]*/g, " ");

/** The same with its lines kept. A bar marks each line after the first as a quotation. */
export const inertLines = (text: string) => inert(text).replaceAll("\n", "\n  | ");

export const print = (text = "") => console.log(inert(text));

export const printJson = (value: unknown, indent?: number) =>
  console.log(spelledOut(maskedJson(value, indent)));

/** Only for a link or a token that it is the command's job to give. */
export const printUnmasked = (text: string, stream: NodeJS.WriteStream = process.stdout) =>
  stream.write(`${spelledOut(text)}\n`);

/** For progress and asides, which stay out of a pipe. */
export const note = (text: string) => console.error(inert(text));

/** Shortens a client's or a server's text for quoting. */
export function clip(text: string, length: number): string {
  rememberKeysIn(text);
  // A clone, since a slice of a long text would keep the whole of it in memory.
  return text.length > length ? `${structuredClone(text.slice(0, length))}…` : text;
}

export const some = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Prints rows in columns. The first keeps its width, and the others wrap to fit the terminal. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(inertLine));
  const natural = (cells[0] ?? []).map((_, column) =>
    Math.max(1, ...cells.map((row) => row[column]?.length ?? 0)),
  );
  let room = process.stdout.columns || 160;
  const widths = natural.map((width, column) => {
    const share = Math.max(NARROWEST_COLUMN, Math.floor(room / (natural.length - column)));
    const taken = column === 0 ? width : Math.min(width, share);
    room -= taken + GAP.length;
    return taken;
  });
  for (const row of cells) {
    const wrapped = widths.map((width, column) => wrap(row[column] ?? "", width));
    const height = Math.max(...wrapped.map((lines) => lines.length));
    for (let line = 0; line < height; line++) {
      const parts = widths.map((width, column) => (wrapped[column]?.[line] ?? "").padEnd(width));
      console.log(parts.join(GAP).trimEnd());
    }
  }
}

export const wrap = (text: string, width: number) =>
  text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, "g")) ?? [];
