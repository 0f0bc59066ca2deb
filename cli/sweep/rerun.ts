import { matchesCase } from "../arming.ts";
import type { CaseFacts } from "../attempt/result.ts";
import { clientArguments, commandLine, program } from "../command-line.ts";
import { maskCommand } from "../secrets/mask.ts";
import type { SubjectFlags } from "../subject.ts";
import type { TargetOptions } from "../target.ts";
import type { UpstreamFlags } from "../upstream/flags.ts";
import type { CaseFlags } from "./cases.ts";

/** The flags that bear on what a case shows. */
export interface RerunFlags extends SubjectFlags, CaseFlags, TargetOptions, UpstreamFlags {
  timeout?: number;
  requestTimeout?: number;
  repeat: number;
  current?: boolean;
  beforeEach?: string;
}

/** The commands that a report quotes. Reports get shared, so they hold no token. */
export class Reruns {
  /** The client's own command, or the flags that name it. */
  readonly client: string;
  readonly #subject: string[];
  readonly #flags: RerunFlags;
  readonly #hide: (text: string) => string;

  constructor(command: string[], flags: RerunFlags, hide: (text: string) => string) {
    this.#flags = flags;
    this.#hide = hide;
    // Under --current, the account's link is what {url} stands for.
    const words = this.#withoutSecrets(command).map((word) =>
      word.replace(/https?:\/\/[^\s/]+\/mcp\/<key>/g, "{url}"),
    );
    const { client, agent, agentBin, gateway, gatewayBin, model } = flags;
    const named = [
      ...flag("--client", client),
      ...flag("--agent", agent),
      ...flag("--agent-bin", agentBin),
      ...this.#withoutSecrets(flag("--gateway", gateway && withoutQuery(gateway))),
      ...flag("--gateway-bin", gatewayBin),
    ];
    this.client = commandLine([...named, ...words]);
    this.#subject =
      named.length > 0 ? [this.client] : [...(model ? ["--model"] : []), clientArguments(words)];
  }

  /** The command that sweeps this case alone. */
  of({ id, script }: CaseFacts): string {
    const { url, data, current, tools, tool, arg = [], timeout, repeat, beforeEach } = this.#flags;
    const words = [
      ...flag("--only", id),
      ...(this.#skipsControl && id !== "baseline" ? ["--skip", "baseline"] : []),
      ...(this.#flags.transport === "stdio" ? ["--transport", "stdio"] : []),
      ...flag("--script", script?.file),
      ...flag("--url", url && new URL(url).origin),
      ...flag("--data", data),
      ...(current ? ["--current"] : []),
      ...flag("--before-each", beforeEach),
      ...flag("--upstream", this.#flags.upstream && withoutQuery(this.#flags.upstream)),
      ...flag("--upstream-timeout", this.#flags.upstreamTimeout),
      ...flag("--tools", tools),
      ...flag("--tool", tool),
      ...arg.flatMap((pair) => flag("--arg", pair)),
      ...flag("--timeout", timeout),
      ...flag("--request-timeout", this.#flags.requestTimeout),
      ...flag("--repeat", repeat > 1 ? repeat : undefined),
    ];
    return [program(), "sweep", commandLine(this.#withoutSecrets(words)), ...this.#subject].join(
      " ",
    );
  }

  get #skipsControl(): boolean {
    const patterns = (this.#flags.skip ?? []).flatMap((list) => list.split(","));
    return patterns.some((pattern) => matchesCase("baseline", pattern.trim()));
  }

  #withoutSecrets(words: string[]): string[] {
    return maskCommand(words.map(this.#hide));
  }
}

const flag = (name: string, value: unknown) => (value === undefined ? [] : [name, `${value}`]);

/** A URL's query may hold a key under any name, however short. */
export const withoutQuery = (target: string) =>
  target.replace(/^(https?:\S*?)\?.*/is, "$1?<query>");
