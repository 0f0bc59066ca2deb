/** Recognises the keys of well-known services by their form, with Secretlint's rules. */

import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type {
  SecretLintRuleContext,
  SecretLintSourceCode,
  SecretLintSourceNodeRange,
} from "@secretlint/types";

/** These report more than the secret, such as a whole URL. `labelledIn` finds the secret alone. */
const TOO_WIDE = /-(aws|basicauth|database-connection-string)$/;
/** Each key has such a run. Most texts have none, and are spared the rules. */
const LONG_RUN = /[\w+/-]{24}/;
/** The rules were made for source files, and a tool's result can have many megabytes. */
const MAX_CHARACTERS = 64 * 1024;

let ranges: SecretLintSourceNodeRange[] = [];

/** Secretlint's own runner is asynchronous, which printing cannot be. The rules are not. */
const context: SecretLintRuleContext = {
  sharedOptions: {},
  createTranslator: () => (id) => ({ message: "", messageId: String(id), data: undefined }),
  report: ({ range }) => ranges.push(range),
  ignore() {},
};

const scanners = rules
  .filter(({ meta }) => meta.type === "scanner" && !TOO_WIDE.test(meta.id))
  .map((rule) => rule.create(context, {}));

export function vendorKeysIn(text: string): string[] {
  const content = text.slice(0, MAX_CHARACTERS);
  if (!LONG_RUN.test(content)) return [];
  ranges = [];
  const source = sourceOf(content);
  for (const scanner of scanners) void scanner.file?.(source);
  return ranges.map((range) => content.slice(...range));
}

/** A file with no name and one line. */
function sourceOf(content: string): SecretLintSourceCode {
  const indexToPosition = (column: number) => ({ line: 1, column });
  return {
    content,
    contentType: "text",
    hasBOM: false,
    ext: "",
    filePath: undefined,
    physicalFilePath: undefined,
    getFilePath: () => undefined,
    getPhysicalFilePath: () => undefined,
    indexToPosition,
    positionToIndex: ({ column }) => column,
    locationToRange: ({ start, end }) => [start.column, end.column],
    rangeToLocation: ([start, end]) => ({
      start: indexToPosition(start),
      end: indexToPosition(end),
    }),
  };
}
