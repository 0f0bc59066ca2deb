import { LACKS_OF_COMMANDS } from "../../findings/from/command.ts";
import type { Recording } from "../../findings/from/index.ts";
import { isMessage, type Row } from "../../findings/rows.ts";
import { UserError } from "../errors.ts";
import { runCommand } from "./command.ts";
import { type Hello, oldProtocol, readLine } from "./driver/lines.ts";
import { DriverPool } from "./driver/pool.ts";
import type { Diagnosis, Job, Launcher, Program, Seen } from "./launcher.ts";
import type { AttemptSummary } from "./result.ts";

/**
 * Starts a user's command, which may prove to be a driver. A plain command may wait for the end of
 * its input, and a driver may be slow to say what it is. So the first start has no input, and a
 * program that says hello is started again to be given commands.
 */
export class ProgramLauncher implements Launcher {
  readonly #program: Program;
  #pool: DriverPool | undefined;
  #isPlain = false;

  constructor(program: Program) {
    this.#program = program;
  }

  get transport(): Launcher["transport"] {
    return this.#program.transport;
  }

  get lacks(): Launcher["lacks"] {
    return this.#pool?.lacks ?? (this.#isPlain ? LACKS_OF_COMMANDS : {});
  }

  get requestTimeoutMs(): number | undefined {
    return this.#program.requestTimeoutMs ?? this.#pool?.hello.timeoutMs;
  }

  get isPooled(): boolean {
    return this.#pool !== undefined;
  }

  async run(job: Job): Promise<Seen> {
    if (this.#pool) return this.#pool.run(job);
    const stop = new AbortController();
    const onLine = (text: string) => {
      const line = readLine(text);
      if (line instanceof UserError || line?.misfire === "driver") stop.abort(line);
    };
    const { result, evidence } = await runCommand(
      { ...this.#program, signal: stop.signal, onLine },
      job,
    );
    const hello: Hello | UserError | undefined = stop.signal.reason;
    if (hello instanceof UserError) throw hello;
    if (!hello && evidence.exit && evidence.output?.includes("MISFIRE_PLAN")) throw oldProtocol();
    this.#isPlain = !hello;
    if (!hello) return { evidence, result: () => result };
    this.#pool ??= new DriverPool(this.#program, hello);
    return this.#pool.run(job);
  }

  /**
   * A plain command may be odd and still of use: it may only list, never end, or always exit 1. So
   * it fails only if no request arrived, or if both ends saw it fail.
   */
  diagnose({ client, facts }: AttemptSummary, { rows, run }: Recording): Diagnosis {
    const failed = client.steps?.find(
      (step) => step.do !== "close" && !["success", "unsupported"].includes(step.outcome),
    );
    const quoted = failed?.error ?? client.stderr;
    const said = quoted ? ` The client said: ${quoted}` : "";
    const gotResult = rows.some((it) => it.method === "tools/call" && it.outcome === "result");
    const ending = client.exit === null ? "was killed at the timeout" : `exited ${client.exit}`;

    if (this.transport === "stdio" && facts.processStarts === 0 && !run.current)
      return {
        failure: `It never started the server. Put {command} in your command, or have it read MCP_COMMAND. A driver gets it as \`command\`.${said}`,
      };
    if (facts.requests === 0)
      return {
        failure: `No request arrived.${said || " Put {url} in your command, or have it read MCP_URL."}`,
      };
    if (failed) return { failure: `Its "${failed.do}" step ended in ${failed.outcome}.${said}` };
    if (!gotResult && (this.#pool || client.exit))
      return {
        failure: `It got no result from a tool, and ${ending}. ${lastRequest(rows)}${said}`,
      };
    if (this.#pool) return {};
    return {
      // A command that holds its result to an exact text would fail for the marker alone.
      mayRejectMarkers: Boolean(client.exit),
      notes: [
        !gotResult &&
          `On a healthy server the command got no result from a tool, so it will reach few cases. ${lastRequest(rows)}`,
        client.exit !== 0 &&
          `On a healthy server the command ${ending}, so only its requests are judged.`,
      ].filter((note) => note !== false),
    };
  }

  close(): void {
    this.#pool?.close();
  }
}

function lastRequest(rows: Row[]): string {
  const row = rows.findLast(isMessage) ?? rows.at(-1);
  if (!row) return "";
  const request = [row.method ?? row.httpMethod, row.name].filter(Boolean).join(" ");
  const answer = [row.status, row.outcome, row.errorCode].filter(Boolean).join(" ");
  return `Its last request, ${request}, got ${answer}.`;
}
