import * as z from "zod";
import type { ArmingInput, Issue, Preview } from "../../worker/types.ts";
import { type Api, ApiError } from "../api.ts";
import { InputFile, type Objection, type Path } from "./input-file.ts";
import { unquote } from "./scalars.ts";
import { isOfTools, noteLines } from "./warnings.ts";

/** The server owns the schemas of these, and `validateArming` has it apply them. */
export const scriptField = z.custom<ArmingInput["script"]>();
export const toolsField = z.custom<ArmingInput["tools"]>();

/**
 * Has the server check an arming from a file, and tells what it finds with the file's lines.
 * Where it objects to a quoted number or boolean, the quotes are taken off, in place.
 */
export async function validateArming(
  api: Api,
  arming: ArmingInput,
  file: InputFile,
  inFile: (path: Path) => Path,
): Promise<Preview> {
  try {
    return await api.validate(arming);
  } catch (error) {
    if (!(error instanceof ApiError) || ![400, 413].includes(error.status)) throw error;
    const issues = error.issues.length > 0 ? error.issues : [{ path: "", message: error.message }];
    const mended = issues.filter(({ path }) => unquoteAt(arming, splitPath(path)));
    if (mended.length > 0) return validateArming(api, arming, file, inFile);
    throw file.error(locate(issues, inFile));
  }
}

/** Turns the paths that the server gives into those of a file. */
export const locate = (issues: Issue[], inFile: (path: Path) => Path): Objection[] =>
  issues.map(({ path, message }) => ({ path: inFile(splitPath(path)), message }));

const splitPath = (path: string): Path =>
  (path.match(/[^.[\]"]+/g) ?? []).map((key) => (/^\d+$/.test(key) ? Number(key) : key));

function unquoteAt(root: unknown, path: Path): boolean {
  const key = path.at(-1) ?? "";
  const parent = Object(path.slice(0, -1).reduce((value, step) => Object(value)[step], root));
  const value = unquote(parent[key]);
  return value !== parent[key] && Reflect.set(parent, key, value);
}

/**
 * A script: bare, or as the API takes and gives it, under "script". Its warnings are printed, as
 * they are with the `tools` that it will be armed with.
 */
export async function readScript(
  api: Api,
  name: string,
  tools?: ArmingInput["tools"],
): Promise<ArmingInput["script"]> {
  const file = new InputFile(name);
  const { script: wrapped } = Object(file.value);
  const at = wrapped === undefined ? [] : ["script"];
  const inFile = ([, ...rest]: Path) => [...at, ...rest];
  const arming = { script: scriptField.parse(wrapped ?? file.value), tools };
  const { warnings } = await validateArming(api, arming, file, inFile);
  const own = warnings.filter((warning) => !(tools && isOfTools(warning)));
  noteLines(file.describe(locate(own, inFile)));
  return arming.script;
}

/**
 * A list of tools: bare, or as `tools/list` gives it, with or without its JSON-RPC envelope. Its
 * warnings are printed.
 */
export async function readTools(api: Api, name: string): Promise<ArmingInput["tools"]> {
  const file = new InputFile(name);
  for (const at of [[], ["tools"], ["result", "tools"]]) {
    const list = at.reduce((value, key) => Object(value)[key], file.value);
    if (!Array.isArray(list) || list.length === 0) continue;
    const arming = { scenario: "baseline", tools: toolsField.parse(list) };
    const inFile = (path: Path) => [...at, ...path.slice(path.indexOf("tools") + 1)];
    const { warnings } = await validateArming(api, arming, file, inFile);
    noteLines(file.describe(locate(warnings, inFile)));
    return arming.tools;
  }
  throw file.error([
    { path: [], message: 'There are no tools here. Give a list of them, or {"tools": [...]}.' },
  ]);
}
