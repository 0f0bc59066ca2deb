import { dirname, isAbsolute, join } from "node:path";
import type { ArmingInput, Case, Issue, Preview, ScenarioInfo } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import { matchesCase } from "../arming.ts";
import { listedCase } from "../attempt/cases.ts";
import { locate, readTools, validateArming } from "../files/arming.ts";
import type { InputFile, Objection } from "../files/input-file.ts";
import { isOfTools, spellWarning } from "../files/warnings.ts";
import type { ClientCheck } from "./config.ts";

/** What a check of a client arms. With a pattern for its scenario, it has one for each case. */
export interface Subject {
  name: string;
  arming: ArmingInput;
  preview: Preview;
  /** Absent for a script. */
  definition: Case | undefined;
  fromPattern: boolean;
  warnings: string[];
}

/** Finds what the checks of one file arm, and has the server check each. */
export class Subjects {
  readonly #api: Api;
  readonly #file: InputFile;
  readonly #catalog: ScenarioInfo[];
  /** By the name of their file, which many checks may share. */
  readonly #tools = new Map<string, ArmingInput["tools"]>();

  constructor(api: Api, file: InputFile, catalog: ScenarioInfo[]) {
    this.#api = api;
    this.#file = file;
    this.#catalog = catalog;
  }

  async of(check: ClientCheck): Promise<Subject[]> {
    const { at, script, scenario: given } = check;
    const fromPattern = given !== undefined && /[*?[{]/.test(given);
    const tools = typeof check.tools === "string" ? await this.#read(check.tools) : check.tools;
    const subjects: Subject[] = [];
    for (const scenario of fromPattern ? this.#matching(given, check) : [given]) {
      const arming = { scenario, params: check.params ?? {}, script, tools };
      const preview = await validateArming(this.#api, arming, this.#file, (path) => [
        ...at,
        ...path,
      ]);
      const own = fromPattern && check.name ? `${check.name}: ${scenario}` : check.name;
      subjects.push({
        name: own ?? scenario ?? "script",
        arming,
        preview,
        definition: listedCase(this.#catalog, preview),
        fromPattern,
        warnings: this.#file.describe(preview.warnings.flatMap((each) => place(each, check))),
      });
    }
    return subjects;
  }

  #matching(pattern: string, { at }: ClientCheck): string[] {
    const all = this.#catalog.flatMap(({ cases }) => cases.map(({ id }) => id));
    const found = all.filter((id) => matchesCase(id, pattern));
    if (found.length > 0) return found;
    const message = `"${pattern}" matches no case. Give an id from misfire scenarios, or a pattern such as "stream.*".`;
    throw this.#file.error([{ path: [...at, "scenario"], message }]);
  }

  async #read(name: string): Promise<ArmingInput["tools"]> {
    const path = isAbsolute(name) ? name : join(dirname(this.#file.name), name);
    if (!this.#tools.has(path)) this.#tools.set(path, await readTools(this.#api, path));
    return this.#tools.get(path);
  }
}

/** Where a warning belongs in the check. One of a file of tools was told as that file was read. */
function place(warning: Issue, { at, script, tools }: ClientCheck): Objection[] {
  if (tools && isOfTools(warning)) {
    const inTools = locate([warning], (path) => [...at, ...path.slice(path.indexOf("tools"))]);
    return typeof tools === "string" ? [] : inTools;
  }
  if (script) return locate([warning], (path) => [...at, ...path]);
  return [{ path: [...at, "scenario"], message: spellWarning(warning) }];
}
