import { byteSize, figure, limits } from "../../core/limits.ts";
import { fitNumbers } from "../../core/numbers.ts";
import { invalid, validate } from "../../core/validate.ts";
import { type Script, scriptSchema } from "./schema.ts";

/** Holds a script to the language and its limits. It stays as written, without defaults. */
export function checkedScript(written: unknown): Script {
  const script = fitNumbers(scriptSchema, written);
  assertScript(script);
  const { server: { tools = [], ...server } = {}, ...rest } = script;
  checkToolBytes(tools, "script.server.tools");
  const bytes = bytesOf(script.server ? { server, ...rest } : rest);
  if (bytes > limits.scriptBytes) {
    const message = `It has ${figure(bytes)} bytes beside its tools, and the limit is ${byteSize(limits.scriptBytes)}. Use {{fill:N}} for large values.`;
    throw invalid([{ path: "script", message }]);
  }
  return script;
}

/** Tools have a limit of their own, so a list that one scenario takes, every scenario takes. */
export function checkToolBytes(tools: unknown[], path: string): void {
  const bytes = bytesOf(tools);
  if (bytes <= limits.toolsBytes) return;
  const message = `They have ${figure(bytes)} bytes, and the limit is ${byteSize(limits.toolsBytes)}. Leave some tools out.`;
  throw invalid([{ path, message }]);
}

function assertScript(script: unknown): asserts script is Script {
  validate(scriptSchema, script, "script");
}

const bytesOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;
