import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeError, errorCode, UserError } from "../errors.ts";
import { maskedJson } from "../secrets/mask.ts";
import { writerFor } from "./write-whole.ts";

/** Reads UTF-8, or the UTF-16 that Windows PowerShell writes, with any line endings. */
export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const cause = errorCode(error) === "ENOENT" ? "there is no such file" : describeError(error);
    throw new UserError(`Cannot read ${path}: ${cause}. Check the path.`);
  }
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r+\n?/g, "\n");
  const bad = encoding === "utf-8" && !isUtf8(bytes) ? text.indexOf("\ufffd") : text.indexOf("\0");
  if (bad === -1) return text;
  const line = text.slice(0, bad).split("\n").length;
  throw new UserError(`${path}, line ${line}: This is not UTF-8 text. Save the file as UTF-8.`);
}

/**
 * Makes sure that a report can be written before the work that it reports on is done. The function
 * that it gives writes the report whole, or leaves the file as it was.
 */
export function reportFile(path: string | undefined): ((text: string) => void) | undefined {
  if (path === undefined) return undefined;
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      const remedy = errorCode(error) === "ENOSPC" ? "Free some disk space, or choose" : "Choose";
      throw new UserError(
        `Cannot write ${path} (${describeError(error)}). ${remedy} another path.`,
      );
    }
  };
  const write = attempt(() => {
    mkdirSync(dirname(path), { recursive: true });
    return writerFor(path);
  });
  return (text) => attempt(() => write(text));
}

export const asJson = (value: unknown) => `${maskedJson(value, 2)}\n`;
