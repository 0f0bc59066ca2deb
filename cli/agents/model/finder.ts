/** Finds a server's tool among an agent's, under whatever name or indirection the agent gave it. */

import type { Call } from "../../../core/plan.ts";
import type { OfferedTool, ToolCall, Turn } from "./api.ts";

export type Move = Omit<ToolCall, "id">;

/** How to call one tool through the agent. */
export interface Route {
  /** The names of the server's tools, as far as they can be told from the agent's own. */
  names: string[];
  /** They were picked out of text, where a name may also stand to say that its tool is left out. */
  hidden: boolean;
  call(args: Call["arguments"]): Move;
}

/** A name that is shortened to an API's limit keeps at least this much of one end. */
const KEPT_CHARACTERS = 24;

export const squashed = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, "");
export const fullName = ({ namespace, name }: OfferedTool) =>
  namespace ? `${namespace}.${name}` : name;

export const isSearch = ({ kind, name, parameters }: OfferedTool) =>
  kind === "search" ||
  (/toolsearch|searchtool/.test(squashed(name)) && parameters.includes("query"));
/** It calls any other tool by name. */
export const isDispatcher = ({ name, parameters }: OfferedTool) =>
  /tool/i.test(name) && parameters.includes("name") && parameters.includes("arguments");
/** It runs JavaScript that has the other tools in `tools`, and prints with `text`. */
export const isCodeMode = ({ kind, name }: OfferedTool) => kind === "script" && name === "exec";

export class Finder {
  readonly #tool: string;
  readonly #server: string;

  /**
   * With `server`, only a name that has it in it will do. Otherwise a server's `write_file` that
   * the agent has lost would be taken for the agent's own, and that would be run.
   */
  constructor(tool: string, server = "") {
    this.#tool = squashed(tool);
    this.#server = squashed(server);
  }

  /** The tool, if the request declares it. */
  declared({ tools }: Turn): Route | undefined {
    const functions = tools.filter(({ kind }) => kind === "function");
    const name = this.#best(functions.map(fullName));
    const tool = functions.find((each) => fullName(each) === name);
    if (!name || !tool) return undefined;
    const names = this.#siblings(name, functions.map(fullName));
    return { names, hidden: false, call: (input) => ({ tool, input }) };
  }

  /** What would bring the tool to light, if the agent holds tools back. */
  search({ tools }: Turn, words: string[], tool: string): Move | undefined {
    const code = tools.find(isCodeMode);
    if (code) return { tool: code, input: 'text(Object.keys(tools).join(" "))' };
    // The server may have a tool of such a name too, and a call of that would be real.
    const isOfServer = (it: OfferedTool) =>
      this.#server && squashed(fullName(it)).includes(this.#server);
    const search = tools.find((it) => isSearch(it) && !isOfServer(it));
    const name = search?.kind === "function" && this.#best(words);
    return search && { tool: search, input: { query: name ? `select:${name}` : tool } };
  }

  /** The tool, once a search has been answered. */
  found(turn: Turn, words: string[]): Route | undefined {
    const name = this.#best(words);
    const names = name ? this.#siblings(name, words) : [];
    const declared = this.declared(turn);
    if (declared) {
      const all = declared.names.length > names.length ? declared.names : names;
      return { ...declared, names: all, hidden: true };
    }
    const tool = turn.tools.find(isCodeMode) ?? turn.tools.find(isDispatcher);
    if (!name || !tool) return undefined;
    const call = (args: Call["arguments"]): Move => ({
      tool,
      input: isCodeMode(tool)
        ? `text(await tools[${JSON.stringify(name)}](${JSON.stringify(args)}))`
        : { name, arguments: args },
    });
    return { names, hidden: true, call };
  }

  /** The shortest name that ends in the tool's, or else that has a long piece of it. */
  #best(names: string[]): string | undefined {
    const own = names
      .filter((name) => squashed(name).includes(this.#server))
      .sort((a, b) => a.length - b.length);
    const ends = [this.#tool.slice(0, KEPT_CHARACTERS), this.#tool.slice(-KEPT_CHARACTERS)];
    const isShortened = (name: string) =>
      this.#tool.length > KEPT_CHARACTERS && ends.some((end) => squashed(name).includes(end));
    return own.find((name) => squashed(name).endsWith(this.#tool)) ?? own.find(isShortened);
  }

  /** The names with the same prefix. With no prefix that is all, the agent's own tools too. */
  #siblings(name: string, names: string[]): string[] {
    const start = [...name].findLastIndex((_, index) => squashed(name.slice(index)) === this.#tool);
    const prefix = name.slice(0, Math.max(0, start));
    return [...new Set(names.filter((each) => each.startsWith(prefix) && each !== prefix))];
  }
}

/** All that could be a tool's name, anywhere in a request. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string") {
    const words = value.match(/[\w.-]{1,200}/g) ?? [];
    return [...new Set(words.map((word) => word.replace(/\.+$/, "")))];
  }
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(namesIn) : [];
}
