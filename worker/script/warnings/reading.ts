import type * as z from "zod";
import type { Issue } from "../../../core/problem.ts";
import { type Era, eraOf } from "../../../core/revisions.ts";
import { type Script, scriptSchema, type When } from "../schema.ts";
import type { Setup } from "../setup.ts";

type Parsed = z.output<typeof scriptSchema>;
export type ParsedEffect = Parsed["rules"][number]["do"][number];

/** A script with its defaults filled in, and the path of each part. */
export interface Reading {
  setup: Setup;
  rules: ReadRule[];
  /** The server as it was written, which tells a default from a value that was given. */
  writtenSetup: object;
}

export interface ReadRule {
  path: string;
  when: When;
  writtenWhen: object;
  effects: ReadEffect[];
}

export interface ReadEffect<E = ParsedEffect> {
  path: string;
  effect: E;
  written: object;
}

export type Warnings = Generator<Issue, void>;

export function read(script: Script): Reading {
  const { server, rules } = scriptSchema.parse(script);
  return {
    setup: server,
    writtenSetup: script.server ?? {},
    rules: rules.map((rule, at) => ({
      path: `script.rules.${at}`,
      when: rule.when,
      writtenWhen: script.rules?.[at]?.when ?? {},
      effects: rule.do.map((effect, place) => ({
        path: `script.rules.${at}.do.${place}`,
        effect,
        written: script.rules?.[at]?.do[place] ?? {},
      })),
    })),
  };
}

/** Whether a client of this era can be served where `when` matches. */
export const meets = (era: Era, { revisions }: Setup, when?: When) =>
  (when?.era ?? era) === era && revisions.some((revision) => eraOf(revision) === era);

export const mayMatchCalls = ({ method }: When) => ["tools/call", "request", "*"].includes(method);

/** A warning for each of `fields` that was written. */
export const ignored = (
  { path, written }: { path: string; written: object },
  fields: readonly string[],
  reason: string,
): Issue[] =>
  fields
    .filter((field) => Reflect.get(written, field) !== undefined)
    .map((field) => ({ path: `${path}.${field}`, message: `It is ignored: ${reason}` }));
