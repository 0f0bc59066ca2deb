import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { runCommand, type Start } from "../attempt/command.ts";
import type { Job } from "../attempt/launcher.ts";
import { UserError } from "../errors.ts";
import { tryToRemove } from "../process/temporary.ts";
import { CannotStart } from "../process/tree.ts";
import { freshEnvironment } from "./environment.ts";
import { isolatedPlace } from "./place.ts";
import { fill, hiddenFolders, type Recipe, uses, type Values } from "./recipe.ts";
import { withoutShims } from "./shims.ts";

const VERSION_TIMEOUT_MS = 60_000;
/** Asked for its version, a program has nothing to connect to. No server can have port 0. */
const NOWHERE = "http://127.0.0.1:0";

/** Their version is not that of the script that they run. */
const RUNTIMES = /^(node|npx|deno|bun|python[\d.]*|uvx?|java|ruby|perl|dotnet|go|(ba)?sh)(\.\w+)?$/;

export interface Launch extends Start {
  /** Removes what the launch left on disk. */
  clear(): void;
}

type Target = Pick<Job, "url" | "serverCommand" | "healthyUrl" | "isolation">;

interface Source<R> {
  nameOrFile: string;
  /** In place of the recipe's. */
  program: string | undefined;
  recipe: R;
  /** The recipe in the cases that have a second server. */
  withSecondServer: R;
}

/** A user's installed agent or gateway. Each launch has a home and a working folder of its own. */
export class Installed<R extends Recipe> {
  readonly recipe: R;
  readonly #withSecondServer: R;
  readonly #program: string;
  readonly #path: string;
  /** The folder of the recipe's file. */
  readonly #here: string;
  /** It holds the launches' folders, and a cache that they share. */
  readonly #root: string;

  constructor({ nameOrFile, program, recipe, withSecondServer }: Source<R>) {
    this.recipe = recipe;
    this.#withSecondServer = withSecondServer;
    this.#here = resolve(dirname(nameOrFile));
    const given = program ?? recipe.program;
    // It starts in another folder, so a path must not stay relative.
    const path = resolve(program === undefined ? dirname(nameOrFile) : ".", given);
    const isPath = basename(given) !== given || (program !== undefined && existsSync(path));
    const real = withoutShims(isPath ? path : given);
    this.#program = real.program;
    this.#path = real.path;
    this.#root = isolatedPlace(hiddenFolders(recipe));
  }

  get timed(): boolean {
    return uses(this.recipe, "timeoutMs") || uses(this.recipe, "timeoutSeconds");
  }

  /** What rules out the cases of isolation, if the recipe has no place for a second server. */
  get lacks(): { healthyServer?: string } {
    return uses(this.#withSecondServer, "healthyUrl")
      ? {}
      : { healthyServer: "The recipe has no {healthyUrl}, which is a second server." };
  }

  /** Undefined if the program does not say. It fails if there is no such program. */
  async version(otherwise: string): Promise<string | undefined> {
    const { clear, ...launch } = this.launch({ url: NOWHERE }, 1000, { model: NOWHERE });
    const command = [this.#program, "--version"];
    try {
      const client = { ...launch, command, timeoutMs: VERSION_TIMEOUT_MS };
      const { evidence } = await runCommand(client, { url: NOWHERE, hide: (text) => text });
      const printed =
        evidence.exit === 0 && !RUNTIMES.test(basename(this.#program)) ? evidence.output : "";
      return printed?.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/)?.[0];
    } catch (error) {
      if (!(error instanceof CannotStart)) throw error;
      throw new UserError(`${error.problem} Install ${this.recipe.name}, or ${otherwise}.`);
    } finally {
      clear();
    }
  }

  launch(target: Target, timeoutMs: number, more: Values): Launch {
    const base = mkdtempSync(join(this.#root, "run-"));
    const [home, folder, temp] = [join(base, "home"), join(base, "work"), join(base, "tmp")];
    const cache = join(this.#root, "cache");
    for (const path of [home, folder, temp, cache]) mkdirSync(path, { recursive: true });

    const { url, serverCommand: command = "", healthyUrl = NOWHERE, isolation } = target;
    const timeouts = { timeoutMs, timeoutSeconds: timeoutMs / 1000 };
    const values = {
      ...more,
      ...timeouts,
      url,
      command,
      healthyUrl,
      home,
      cache,
      here: this.#here,
    };
    const { args, env, files } = fill(isolation ? this.#withSecondServer : this.recipe, values);
    for (const { path, text } of files) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    }
    return {
      command: [this.#program, ...args],
      folder,
      env: { ...freshEnvironment({ home, temp, path: this.#path, url }), ...env },
      clear: () => tryToRemove(base),
    };
  }
}
