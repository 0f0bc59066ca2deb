import { isUtf8 } from "node:buffer";
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { describeError, errorCode, UserError } from "../errors.ts";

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

/** Makes sure that a report can be written before the work that it reports on is done. */
export function reportFile(path: string | undefined): ((text: string) => void) | undefined {
  if (path === undefined) return undefined;
  const attempt = (action: () => void) => {
    try {
      action();
    } catch (error) {
      throw new UserError(`Cannot write ${path} (${describeError(error)}). Choose another path.`);
    }
  };
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true });
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
    accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  });
  return (text) => attempt(() => writeFileSync(path, text));
}

export const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
