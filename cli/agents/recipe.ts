/** A recipe says how to run one agent headless, against a stand-in model and one MCP server. */

import { existsSync } from "node:fs";
import { isAbsolute, normalize } from "node:path";
import * as z from "zod";
import type { Transport } from "../../core/codes.ts";
import { isObject } from "../../core/json.ts";
import { UserError } from "../errors.ts";
import { InputFile } from "../files/input-file.ts";
import { AGENT_NAMES, BUILT_IN } from "./built-in.ts";

const PLACEHOLDERS = [
  "url",
  "command",
  "model",
  "prompt",
  "home",
  "cache",
  "timeoutMs",
  "timeoutSeconds",
] as const;
const PLACEHOLDER = /(?<!\$)\{(\w+)\}/g;

export type Values = Record<(typeof PLACEHOLDERS)[number], string | number>;

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const recipeSchema = z.strictObject({
  name: z.string().min(1),
  program: z.string().min(1),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}),
  /** By their paths in the home folder: a text, its lines, or an object to be written as JSON. */
  files: z
    .record(z.string(), z.union([z.string(), z.array(z.string()), z.record(z.string(), z.json())]))
    .default({}),
  /** What the settings call the server. */
  server: z.string().default("misfire"),
  /** Names of tools that the agent hides from the model, only because this recipe does not approve them. */
  unapproved: z.array(z.string()).default([]),
});

export type Recipe = z.infer<typeof recipeSchema>;

const patchSchema = z.record(z.string(), z.json()).default({});
/** `stdio` is what changes on that transport, and `preview` in a preview, as JSON merge patches. */
const writtenSchema = recipeSchema.extend({ stdio: patchSchema, preview: patchSchema });

/** A sweep names its transport. A preview takes HTTP if the recipe has it. */
export type Purpose = Transport | "preview";

export function readRecipe(nameOrFile: string, purpose: Purpose): Recipe {
  const builtIn = BUILT_IN.get(nameOrFile);
  if (!builtIn && !existsSync(nameOrFile)) {
    throw new UserError(
      `--agent "${nameOrFile}" is no agent and no file. Give one of ${AGENT_NAMES.join(", ")}, or a recipe's file.`,
    );
  }
  const file = builtIn ? undefined : new InputFile(nameOrFile);
  const { stdio, preview, ...plain } = file?.parse(writtenSchema) ?? writtenSchema.parse(builtIn);
  const apply = (recipe: Recipe, name: string, patch: unknown) => {
    const merged = patched(recipe, patch);
    return file?.parse(recipeSchema, [name], merged) ?? recipeSchema.parse(merged);
  };
  const transport = purpose === "preview" ? transportOf(plain) : purpose;
  let recipe = transport === "stdio" ? apply(plain, "stdio", stdio) : plain;
  if (purpose === "preview") recipe = apply(recipe, "preview", preview);
  const flaw = flawOf(recipe, purpose === "preview" ? transportOf(recipe) : transport);
  if (flaw) throw new UserError(`${nameOrFile}: ${flaw}`);
  return recipe;
}

/** HTTP, unless the recipe has no place for a URL. */
export const transportOf = (recipe: Recipe): Transport =>
  placeholdersIn(recipe).includes("url") ? "http" : "stdio";

const placeholdersIn = ({ args, env, files }: Recipe) =>
  Array.from(JSON.stringify([args, env, files]).matchAll(PLACEHOLDER), ([, name]) => name);

/** RFC 7396: objects are merged, null removes a member, and any other value replaces it. */
function patched(value: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const members = new Map(isObject(value) ? Object.entries(value) : []);
  for (const [name, change] of Object.entries(patch)) {
    if (change === null) members.delete(name);
    else members.set(name, patched(members.get(name), change));
  }
  return Object.fromEntries(members);
}

function flawOf(recipe: Recipe, transport: Transport): string | undefined {
  const used = placeholdersIn(recipe);
  const unknown = used.find((name) => !PLACEHOLDERS.some((known) => known === name));
  if (unknown) return `{${unknown}} is no placeholder. They are ${PLACEHOLDERS.join(", ")}.`;
  if (!used.includes("model")) {
    return "It has no {model}, so the agent would ask a real model. Give that as its base URL.";
  }
  if (transport === "stdio" && !used.includes("command"))
    return 'It has no {command}. Under "stdio", give that as the MCP server\'s program.';
  if (transport === "http" && !used.includes("url"))
    return "It has no {url}. Give that as the MCP server's URL, or add --transport stdio.";
  const outside = Object.keys(recipe.files).find(
    (it) => isAbsolute(it) || normalize(it).startsWith(".."),
  );
  return (
    outside && `The file ${outside} is outside the agent's home folder. Give a path inside it.`
  );
}

/** Such as `.my-agent`. An agent that has settings there may look for it in parent folders too. */
export const hiddenFolders = ({ files }: Recipe): string[] =>
  Object.keys(files).flatMap((path) => /^\.[^./\\][^/\\]*/.exec(path)?.[0] ?? []);

export const takesTimeout = (recipe: Recipe) =>
  /\{timeout(Ms|Seconds)\}/.test(JSON.stringify(recipe));

/** The recipe's arguments, environment and files' texts, with their placeholders filled in. */
export function fill({ args, env, files }: Recipe, values: Values) {
  const named = new Map(Object.entries(values).map(([name, value]) => [`{${name}}`, value]));
  const inText = (text: string) => text.replace(PLACEHOLDER, (all) => `${named.get(all) ?? all}`);
  // In JSON, a number's placeholder that stands alone becomes a number.
  const inJson = (_: string, value: unknown) =>
    typeof value === "string" ? (named.get(value) ?? inText(value)) : value;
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
