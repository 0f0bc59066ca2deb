import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Command, InvalidArgumentError, Option } from "commander";
import type { Run } from "../../worker/types.ts";
import { Api } from "../api.ts";
import { TerminalQuestions } from "../elicit.ts";
import { describeError, UserError } from "../errors.ts";
import { defaultDataFolder, runningServer } from "../local/data-folder.ts";
import { collect, parsePairs } from "../params.ts";
import { type Action, attempt, MODERN_REVISION, type Report } from "../reference-client.ts";
import { print } from "../terminal.ts";

const MAX_PRINTED = 4000;

interface Options {
  url?: string;
  token?: string;
  data?: string;
  protocol: string;
  scenario?: string;
  param?: string[];
  tool?: string;
  arg?: string[];
  resource?: string;
  prompt?: string;
  timeout: number;
  json?: boolean;
}

export const call = new Command("call")
  .description("make one call with the reference client; exits 0 on success, else 1")
  .option("--scenario <id>", "arm an isolated run of this scenario first")
  .option("--param <name=value>", "a parameter of the scenario", collect)
  .addOption(
    new Option("--protocol <revision>", "the revision to speak")
      .choices([MODERN_REVISION, "2025-11-25", "2025-06-18", "2025-03-26"])
      .default(MODERN_REVISION),
  )
  .addOption(
    new Option("--tool <name>", "the tool to call (default: the first)").conflicts([
      "resource",
      "prompt",
    ]),
  )
  .addOption(new Option("--resource <uri>", "read a resource instead").conflicts("prompt"))
  .option("--prompt <name>", "get a prompt instead")
  .option("--arg <name=value>", "an argument of the tool or prompt", collect)
  .option("--timeout <seconds>", "how long to wait for each answer", parseSeconds, 30)
  .option("--url <url>", "the server or an MCP URL (default: the local server)")
  .option("--token <token>", "the token for --url")
  .option("--data <dir>", "the data folder of the local server")
  .option("--json", "print one line of JSON")
  .action(async (options: Options) => {
    const { url, token } = locate(options);
    const api = new Api({ url: url.origin, token: token ?? "" });
    const run = await arm(api, options);
    const say = options.json ? () => {} : print;
    const questions = new TerminalQuestions();

    const report = await attempt({
      transport: new StreamableHTTPClientTransport(
        run ? new URL(new URL(run.url).pathname, url) : url,
        {
          requestInit: { headers: token && !run ? { authorization: `Bearer ${token}` } : {} },
        },
      ),
      revision: options.protocol,
      action: actionOf(options),
      timeoutMs: options.timeout * 1000,
      elicit: (request) => questions.elicit(request),
      onConnected: (revision) => say(`Revision  ${revision}`),
      onTools: (names) => say(`Tools     ${names.join(", ")}`),
    }).finally(() => questions.close());

    if (options.json)
      print(JSON.stringify({ ...report, error: report.error && describeError(report.error) }));
    else printReport(report);
    if (run && !options.json) await printRecord(api, run);
    if (run) await api.end(run.id);
    process.exitCode = report.outcome === "success" ? 0 : 1;
  });

function locate({ url, token = process.env.MISFIRE_TOKEN, data }: Options) {
  const server = url === undefined ? runningServer(data ?? defaultDataFolder()) : { url, token };
  if (!server)
    throw new UserError(
      "No local server is running. Start one with npm start, or give --url and --token.",
    );
  const parsed = URL.parse(server.url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new UserError(`--url takes a URL such as http://127.0.0.1:8787/mcp, and got "${url}".`);
  }
  return { url: parsed.pathname === "/" ? new URL("/mcp", parsed) : parsed, token: server.token };
}

async function arm(api: Api, { scenario, param = [] }: Options): Promise<Run | undefined> {
  if (scenario === undefined) {
    if (param.length > 0) throw new UserError("--param needs a --scenario to belong to.");
    return undefined;
  }
  const known = (await api.scenarios()).find(({ id }) => id === scenario);
  return api.arm({
    scenario,
    params: parsePairs(param, "--param", known?.paramsSchema),
    label: "misfire call",
  });
}

function actionOf({ tool, resource, prompt, arg = [] }: Options): Action {
  if (resource !== undefined) return { resource };
  const args = parsePairs(arg, "--arg", { properties: { message: { type: "string" } } });
  if (prompt === undefined) return { tool, arguments: args };
  return {
    prompt,
    arguments: Object.fromEntries(
      Object.entries(args).map(([name, value]) => [name, String(value)]),
    ),
  };
}

function printReport({ outcome, result, error, httpStatus }: Report) {
  const clip = (text: string) =>
    text.length > MAX_PRINTED
      ? `${text.slice(0, MAX_PRINTED)}… (${text.length} characters; --json prints all)`
      : text;
  if (result !== undefined) print(`Result    ${clip(JSON.stringify(result))}`);
  if (error !== undefined)
    print(`Error     ${httpStatus ? `HTTP ${httpStatus}: ` : ""}${clip(describeError(error))}`);
  print(`Outcome   ${outcome}`);
}

async function printRecord(api: Api, { id }: Run) {
  print(`\nThe record of run ${id}:`);
  for (const row of (await api.observations({ run: id })).reverse()) {
    const faults = row.faults.length > 0 ? `fault: ${row.faults.join(", ")}` : "";
    print(
      `  ${(row.method ?? row.httpMethod).padEnd(26)} ${row.status ?? "---"}  ${row.outcome.padEnd(15)} ${faults}`.trimEnd(),
    );
  }
  print((await api.run(id)).story.join(" "));
}

function parseSeconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0.");
}
