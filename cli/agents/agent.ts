import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { runCommand, type Start } from "../attempt/command.ts";
import { UserError } from "../errors.ts";
import { tryToRemove } from "../process/temporary.ts";
import { CannotStart } from "../process/tree.ts";
import { freshEnvironment } from "./environment.ts";
import { placeForAgent } from "./place.ts";
import {
  fill,
  hiddenFolders,
  type Purpose,
  type Recipe,
  readRecipe,
  takesTimeout,
} from "./recipe.ts";
import { withoutShims } from "./shims.ts";

/** It names no tool, because the model picks tools' names out of all that it is sent. */
const PROMPT = "Use the tools of the MCP server.";
const VERSION_TIMEOUT_MS = 60_000;

export interface Launch extends Start {
  /** Removes what the launch left on disk. */
  clear(): void;
}

/** A user's installed agent. Each launch has a home and a working folder of its own. */
export class Agent {
  readonly recipe: Recipe;
  readonly #program: string;
  readonly #path: string;
  /** It holds the launches' folders, and a cache that they share. */
  readonly #root: string;

  constructor(nameOrFile: string, program?: string, purpose: Purpose = "http") {
    this.recipe = readRecipe(nameOrFile, purpose);
    const given = program ?? this.recipe.program;
    // The agent starts in another folder, so a path must not stay relative.
    const path = resolve(program === undefined ? dirname(nameOrFile) : ".", given);
    const isPath = basename(given) !== given || (program !== undefined && existsSync(path));
    const real = withoutShims(isPath ? path : given);
    this.#program = real.program;
    this.#path = real.path;
    this.#root = placeForAgent(hiddenFolders(this.recipe));
  }

  get timed(): boolean {
    return takesTimeout(this.recipe);
  }

  /** Undefined if the program does not say. It fails if there is no such program. */
  async version(otherwise = "give its program with --agent-bin"): Promise<string | undefined> {
    const { clear, ...launch } = this.launch({ url: NOWHERE, model: NOWHERE, timeoutMs: 1000 });
    const command = [this.#program, "--version"];
    try {
      const client = { ...launch, command, timeoutMs: VERSION_TIMEOUT_MS };
      const { evidence } = await runCommand(client, { url: NOWHERE, hide: (text) => text });
      const printed = evidence.exit === 0 ? evidence.output : "";
      return printed?.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/)?.[0];
    } catch (error) {
      if (!(error instanceof CannotStart)) throw error;
      throw new UserError(`${error.problem} Install ${this.recipe.name}, or ${otherwise}.`);
    } finally {
      clear();
    }
  }

  launch(target: { url: string; command?: string; model: string; timeoutMs: number }): Launch {
    const base = mkdtempSync(join(this.#root, "run-"));
    const [home, folder, temp] = [join(base, "home"), join(base, "work"), join(base, "tmp")];
    const cache = join(this.#root, "cache");
    for (const path of [home, folder, temp, cache]) mkdirSync(path, { recursive: true });

    const timeoutSeconds = target.timeoutMs / 1000;
    const values = {
      ...target,
      command: target.command ?? "",
      timeoutSeconds,
      prompt: PROMPT,
      home,
      cache,
    };
    const { args, env, files } = fill(this.recipe, values);
    for (const { path, text } of files) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    }
    return {
      command: [this.#program, ...args],
      folder,
      env: { ...freshEnvironment({ home, temp, path: this.#path, url: target.url }), ...env },
      clear: () => tryToRemove(base),
    };
  }
}

/** Asked for its version, an agent has nothing to connect to. No server can have port 0. */
const NOWHERE = "http://127.0.0.1:0";
