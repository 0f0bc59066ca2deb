import { type Document, isMap, isScalar, isSeq, type Scalar, visit } from "yaml";
import { asWritten } from "../../core/numbers.ts";

/** Where YAML would read a word otherwise than it was meant. */

/** To YAML, `1.10` is a number and `{url}` a mapping. In a command and its `env` they are words. */
export function keepCommandsAsTyped(document: Document) {
  visit(document, {
    Pair(_, { key, value }, ancestors) {
      const owner = ancestors.at(-2);
      const ownerKey = owner && "key" in owner ? String(owner.key) : "";
      if (!["client", "server", "upstream"].includes(ownerKey)) return;
      if (String(key) === "command" && isSeq(value)) value.items = value.items.map(asTyped);
      if (String(key) === "env" && isMap(value))
        for (const pair of value.items) asTyped(pair.value);
    },
  });
}

function asTyped(word: unknown): unknown {
  if (isScalar(word)) word.value = word.source;
  if (!isMap(word) || word.items.length !== 1) return word;
  const name = ["url", "command", "prompt"].find((it) => word.has(it) && !word.get(it));
  return name ? `{${name}}` : word;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/** A number keeps its digits, less what only YAML allows: a plus, leading zeros, another base. */
export function keepDigits(document: Document) {
  visit(document, {
    Scalar(role, node) {
      const { value, source = "" } = node;
      if (role === "key" || typeof value !== "number") return;
      const digits = /^0(x[\da-f]+|o[0-7]+)$/i.test(source)
        ? String(BigInt(source))
        : source.replace(/^(?:\+|(-))?0*(?=\d)/, "$1").replace(/^\+?(-?)\./, "$10.");
      if (JSON_NUMBER.test(digits) && Number(digits) === value)
        node.value = asWritten(value, digits);
    },
  });
}

/** What YAML 1.1, which Python's usual reader follows, makes of words that 1.2 reads otherwise. */
const IN_YAML_1_1: [RegExp, string][] = [
  [/^(yes|Yes|YES|on|On|ON)$/, "true"],
  [/^(no|No|NO|off|Off|OFF)$/, "false"],
  [/^[-+]?0(?=0*[1-7][0-7])[0-7]+$/, "an octal number"],
  [/^[-+]?(0b[01_]+|\d+(_\d+)+(\.\d*)?|[1-9]\d*(:[0-5]?\d)+)$/, "a number"],
  [/^[-+]?(0\d*[89]\d*|0o[0-7]+|\d+[eE][-+]?\d+|\d+\.\d*[eE]\d+)$/, "text"],
];

/** What YAML 1.1 reads a scalar as, if that is not what 1.2 does. */
export const inOlderYaml = ({ type, tag, source = "" }: Scalar): string | undefined =>
  type === "PLAIN" && !tag ? IN_YAML_1_1.find(([pattern]) => pattern.test(source))?.[1] : undefined;
