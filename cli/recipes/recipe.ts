/** A recipe says how to run a user's installed agent or gateway against Misfire. */

import { existsSync } from "node:fs";
import { isAbsolute, normalize } from "node:path";
import * as z from "zod";
import type { Transport } from "../../core/codes.ts";
import { isObject } from "../../core/json.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";

/** Those that every recipe may use. */
const PLACEHOLDERS = [
  "url",
  "command",
  "healthyUrl",
  "home",
  "cache",
  "here",
  "timeoutMs",
  "timeoutSeconds",
];
const PLACEHOLDER = /(?<!\$)\{(\w+)\}/g;

export type Values = Record<string, string | number | undefined>;

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const recipeSchema = z.strictObject({
  name: z.string().min(1),
  program: z.string().min(1),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}),
  /** By their paths in the home folder: a text, its lines, or an object to be written as JSON. */
  files: z
    .record(z.string(), z.union([z.string(), z.array(z.string()), z.record(z.string(), z.json())]))
    .default({}),
});

export type Recipe = z.infer<typeof recipeSchema>;

export interface Kind<R extends Recipe> {
  noun: "agent" | "gateway";
  builtIn: Map<string, object>;
  schema: z.ZodType<R>;
  /** Its placeholders and its patches, beside those of every recipe. */
  placeholders: string[];
  patches: string[];
}

/** `stdio` is what changes on that transport. `isolation` adds the second server, so its lists are appended. */
const PATCHES = ["stdio", "isolation"];
const jsonObject = z.record(z.string(), z.json());

/** A recipe as it is written, with its patches beside its fields. */
export class WrittenRecipe<R extends Recipe> {
  readonly #kind: Kind<R>;
  readonly #source: string;
  readonly #file: InputFile | undefined;
  readonly #plain: R;
  readonly #patches: Record<string, unknown>;

  constructor(kind: Kind<R>, nameOrFile: string) {
    const { noun, builtIn } = kind;
    const known = builtIn.get(nameOrFile);
    if (!known && !existsSync(nameOrFile)) {
      throw new UserError(
        `--${noun} "${nameOrFile}" is no ${noun} and no file. Give one of ${[...builtIn.keys()].join(", ")}, or a recipe's file.`,
      );
    }
    this.#kind = kind;
    this.#source = nameOrFile;
    this.#file = known ? undefined : new InputFile(nameOrFile);
    const members = Object.entries(this.#parse(jsonObject, [], known ?? this.#file?.value));
    const isPatch = ([name]: [string, unknown]) => [...PATCHES, ...kind.patches].includes(name);
    this.#patches = Object.fromEntries(members.filter(isPatch));
    const fields = Object.fromEntries(members.filter((member) => !isPatch(member)));
    this.#plain = this.#parse(kind.schema, [], fields);
  }

  /** HTTP, unless the recipe has no place for a URL. */
  get transport(): Transport {
    return transportOf(this.#plain);
  }

  /** The recipe on a transport, with these patches too. */
  on(transport: Transport, ...patches: string[]): R {
    const names = [...(transport === "stdio" ? ["stdio"] : []), ...patches];
    const recipe = names.reduce((before, name) => {
      const patch = this.#parse(jsonObject, [name], this.#patches[name] ?? {});
      return this.#parse(this.#kind.schema, [name], patched(before, patch, name === "isolation"));
    }, this.#plain);
    const flaw = this.#flawOf(
      recipe,
      patches.includes("preview") ? transportOf(recipe) : transport,
    );
    if (flaw) throw new UserError(`${this.#source}: ${flaw}`);
    return recipe;
  }

  #parse<T>(schema: z.ZodType<T>, path: string[], value: unknown): T {
    return this.#file?.parse(schema, path, value) ?? schema.parse(value);
  }

  #flawOf(recipe: R, transport: Transport): string | undefined {
    const known = [...PLACEHOLDERS, ...this.#kind.placeholders];
    const unknown = placeholdersIn(recipe).find((name) => !known.includes(name));
    if (unknown) return `{${unknown}} is not a placeholder. They are ${known.join(", ")}.`;
    if (this.#kind.noun === "agent" && !uses(recipe, "model"))
      return "It has no {model}, so the agent would ask a real model. Give that as its base URL.";
    if (transport === "stdio" && !uses(recipe, "command"))
      return 'It has no {command}. Under "stdio", give that as the MCP server\'s program.';
    if (transport === "http" && !uses(recipe, "url"))
      return "It has no {url}. Give that as the MCP server's URL, or add --transport stdio.";
    const outside = Object.keys(recipe.files).find(
      (it) => isAbsolute(it) || normalize(it).startsWith(".."),
    );
    return (
      outside &&
      `The file ${outside} is outside the ${this.#kind.noun}'s home folder. Give a path inside it.`
    );
  }
}

const placeholdersIn = (recipe: Recipe) =>
  Array.from(JSON.stringify(recipe).matchAll(PLACEHOLDER), ([, name = ""]) => name);

export const uses = (recipe: Recipe, placeholder: string): boolean =>
  placeholdersIn(recipe).includes(placeholder);

export const transportOf = (recipe: Recipe): Transport =>
  uses(recipe, "command") && !uses(recipe, "url") ? "stdio" : "http";

/** RFC 7396: objects are merged, null removes a member, and any other value replaces it. */
function patched(value: unknown, patch: unknown, appends: boolean): unknown {
  if (appends && Array.isArray(value) && Array.isArray(patch)) return [...value, ...patch];
  if (!isObject(patch)) return patch;
  const members = new Map(isObject(value) ? Object.entries(value) : []);
  for (const [name, change] of Object.entries(patch)) {
    if (change === null) members.delete(name);
    else members.set(name, patched(members.get(name), change, appends));
  }
  return Object.fromEntries(members);
}

/** Such as `.my-agent`. A program that has settings there may look for it in parent folders too. */
export const hiddenFolders = ({ files }: Recipe): string[] =>
  Object.keys(files).flatMap((path) => /^\.[^./\\][^/\\]*/.exec(path)?.[0] ?? []);

export const filled = (text: string, values: Values): string =>
  text.replace(PLACEHOLDER, (all, name) => `${values[name] ?? all}`);

/** The recipe's arguments, environment and files' texts, with their placeholders filled in. */
export function fill({ args, env, files }: Recipe, values: Values) {
  const inText = (text: string) => filled(text, values);
  // In JSON, a number's placeholder that stands alone becomes a number.
  const inJson = (_: string, value: unknown) =>
    typeof value === "string"
      ? (values[/^\{(\w+)\}$/.exec(value)?.[1] ?? ""] ?? inText(value))
      : value;
  const textOf = (content: Recipe["files"][string]) =>
    typeof content === "string" || Array.isArray(content)
      ? inText([content].flat().join("\n"))
      : JSON.stringify(content, inJson, 2);
  return {
    args: args.map(inText),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, inText(value)])),
    files: Object.entries(files).map(([path, content]) => ({ path, text: textOf(content) })),
  };
}
