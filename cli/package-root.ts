import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

function find(directory: string): string {
  return existsSync(join(directory, "package.json")) ? directory : find(dirname(directory));
}

/** The checkout, or the installed package. This file runs from cli/ in tests, and else from dist/. */
export const packageRoot = find(import.meta.dirname);
