import type { AgentFlags } from "../agents/subject.ts";
import { matchesCase } from "../arming.ts";
import type { TargetOptions } from "../target.ts";
import type { UpstreamFlags } from "../upstream/flags.ts";
import type { CaseFacts, CaseFlags } from "./cases.ts";
import { keysInPath, maskCredentials } from "./secrets.ts";

/** The flags that bear on what a case shows. */
export interface RerunFlags extends AgentFlags, CaseFlags, TargetOptions, UpstreamFlags {
  timeout?: number;
  repeat: number;
  current?: boolean;
  beforeEach?: string;
}

/** The commands that a report quotes. Reports get shared, so they hold no token. */
export class Reruns {
  /** The client's own command, or the flags that name an agent. */
  readonly client: string;
  readonly #beforeClient: string[];
  readonly #flags: RerunFlags;
  readonly #hide: (text: string) => string;

  constructor(command: string[], flags: RerunFlags, hide: (text: string) => string) {
    this.#flags = flags;
    this.#hide = hide;
    // Under --current, the account's link is what {url} stands for.
    const words = this.#withoutSecrets(command).map((word) =>
      word.replace(/https?:\/\/[^\s/]+\/mcp\/<key>/g, "{url}"),
    );
    const { agent, agentBin, model } = flags;
    const ofAgent = [...flag("--agent", agent), ...flag("--agent-bin", agentBin)];
    this.client = [...ofAgent, ...words].map(quote).join(" ");
    this.#beforeClient = agent ? [] : [...(model ? ["--model"] : []), "--"];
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
      ...flag("--upstream", this.#flags.upstream && withoutKeys(this.#flags.upstream)),
      ...flag("--upstream-timeout", this.#flags.upstreamTimeout),
      ...flag("--tools", tools),
      ...flag("--tool", tool),
      ...arg.flatMap((pair) => flag("--arg", pair)),
      ...flag("--timeout", timeout),
      ...flag("--repeat", repeat > 1 ? repeat : undefined),
    ];
    return [
      program(),
      "sweep",
      ...this.#withoutSecrets(words).map(quote),
      ...this.#beforeClient,
      this.client,
    ].join(" ");
  }

  get #skipsControl(): boolean {
    const patterns = (this.#flags.skip ?? []).flatMap((list) => list.split(","));
    return patterns.some((pattern) => matchesCase("baseline", pattern.trim()));
  }

  #withoutSecrets(words: string[]): string[] {
    return maskCredentials(words.map(this.#hide));
  }
}

const flag = (name: string, value: unknown) => (value === undefined ? [] : [name, `${value}`]);

/** A URL's query may hold a key under any name, and so may its path. */
const withoutKeys = (target: string) =>
  keysInPath(target).reduce(
    (rest, key) => rest.replace(`/${key}`, "/<key>"),
    target.replace(/^(https?:\S*?)\?.*/is, "$1?<query>"),
  );

/** For a POSIX shell. */
const quote = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** How this program was started. Under npm and npx, it is not on the PATH of the user's shell. */
function program(): string {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script = "" } = process.env;
  if (event === "misfire" && script.endsWith("misfire.js")) return "npm run misfire --";
  return event === "npx" && /^["']?misfire\b/.test(script) ? "npx --no-install misfire" : "misfire";
}
