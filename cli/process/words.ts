/** A command that is given as one text, as in `--command` and `--server`. Nothing in it is expanded. */

import { split } from "shlex";
import { describeError, UserError } from "../errors.ts";
import { WINDOWS } from "./windows.ts";

/** As in C:\Users\O'Brien. On Windows, such an apostrophe neither opens a quote nor closes one. */
const APOSTROPHE = String.raw`(?<=\p{L})'(?=\p{L})`;
const QUOTE = `(?!${APOSTROPHE})'`;
const WINDOWS_PIECE = new RegExp(
  String.raw`"([^"]*)"|${QUOTE}((?:[^']|${APOSTROPHE})*)${QUOTE}|([^\s"']|${APOSTROPHE})`,
  "gu",
);
const WINDOWS_WORD = new RegExp(`(?:${WINDOWS_PIECE.source})+`, "gu");

/** Quotes of either kind keep spaces in a word. A backslash escapes, except on Windows. */
export function splitWords(text: string, windows = WINDOWS): string[] {
  if (!windows) return split(text);
  if (text.replace(WINDOWS_WORD, "").trim()) throw new Error("A quote is not closed");
  return (text.match(WINDOWS_WORD) ?? []).map((word) => word.replace(WINDOWS_PIECE, "$1$2$3"));
}

/** The text that Windows splits into these words. It avoids double quotes, which the shell needs. */
export const joinForWindows = (words: string[]): string => words.map(quote).join(" ");

function quote(word: string): string {
  const escaped = word.replace(new RegExp(QUOTE, "gu"), `'"'"'`);
  return /^[^\s"]+$/.test(escaped) ? word : `'${escaped}'`;
}

/** `whose` and `remedy` are for the message, if the text is empty or a quote is not closed. */
export function readCommand(text: string, whose: string, remedy: string): string[] {
  try {
    const command = splitWords(text);
    if (command.length === 0) throw new Error("It is empty");
    return command;
  } catch (error) {
    throw new UserError(`Cannot read the ${whose}'s command: ${describeError(error)}. ${remedy}`);
  }
}
