import { byteSize, figure, limits } from "../limits.ts";
import { invalid, validate } from "../validate.ts";
import { type Script, scriptSchema } from "./schema.ts";

/** Holds a script to the language and its limits. It stays as written, without defaults. */
export function checkScript(script: unknown, path = "script"): asserts script is Script {
  validate(scriptSchema, script, path);
  const { length } = new TextEncoder().encode(JSON.stringify(script));
  if (length > limits.scriptBytes) {
    const message = `It has ${figure(length)} bytes, and the limit is ${byteSize(limits.scriptBytes)}. Use {{fill:N}} for large values.`;
    throw invalid([{ path, message }]);
  }
}
