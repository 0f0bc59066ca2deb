import { ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Run } from "../../worker/types.ts";
import type { Api } from "../api.ts";
import { type ArmingFlags, armingFromFlags, asksToArm } from "../arming.ts";
import { describeError } from "../errors.ts";
import { noteWarnings } from "../files/warnings.ts";
import { splitPairs, typeValues } from "../params.ts";
import {
  clientUrl,
  givenToken,
  givenUrl,
  needsOwnServer,
  type TargetOptions,
  withServer,
} from "../target.ts";
import { clip, inertLine, note, print, printJson } from "../terminal.ts";
import type { UpstreamFlags } from "../upstream/flags.ts";
import { askForTool, upstreamOf } from "../upstream/tools.ts";
import { type Action, callOnce, MODERN_REVISION, type Report } from "./client.ts";
import { TerminalQuestions } from "./questions.ts";
import { callSignedIn } from "./sign-in.ts";

const MAX_PRINTED = 4000;

export interface Options extends TargetOptions, ArmingFlags, UpstreamFlags {
  protocol?: string;
  tool?: string;
  arg?: string[];
  resource?: string;
  prompt?: string;
  timeout: number;
  json?: boolean;
}

export async function callCommand(options: Options): Promise<void> {
  const arms = asksToArm(options);
  if (!needsOwnServer(options) && !arms && options.url !== undefined) {
    const given = givenUrl(options.url);
    const endpoint = given.pathname === "/" ? new URL("/mcp", given) : given;
    // MISFIRE_TOKEN is not for a URL that carries a key of its own.
    const bearer = options.token !== undefined || /^\/mcp\/?$/.test(endpoint.pathname);
    return callAndPrint(endpoint, options, bearer ? givenToken(options) : undefined);
  }
  await withServer(options, "running", async ({ api, started }) => {
    if (!arms) {
      if (started && !options.upstream)
        note("No server is running, so this calls baseline on a private one.");
      const current = await api.run("current");
      noteWarnings(current.warnings);
      return callRun(api, current, options);
    }
    const arming = await armingFromFlags(api, options);
    const run = await api.arm({ ...arming, label: "misfire call" });
    try {
      await callRun(api, run, options);
      if (!options.json) await printRecord(api, run);
    } finally {
      await api.end(run.id);
    }
  });
}

async function callRun(api: Api, run: Run, options: Options) {
  if (
    run.script.server?.upstream &&
    (options.tool ?? options.resource ?? options.prompt) === undefined
  )
    throw askForTool(await upstreamOf(api));
  const protocol = options.protocol ?? run.script.server?.revisions?.toSorted().at(-1);
  return callAndPrint(new URL(clientUrl(api, run)), { ...options, protocol });
}

async function callAndPrint(url: URL, options: Options, token?: string) {
  const say = options.json ? () => {} : printField;
  const questions = new TerminalQuestions();
  const plan = {
    revision: options.protocol ?? MODERN_REVISION,
    action: actionOf(options),
    timeoutMs: options.timeout * 1000,
    elicit: questions.elicit.bind(questions),
    onSignIn: () => say("OAuth", "signed in"),
    onConnected: (revision = "") => say("Revision", revision),
    onTools: (names: string[]) => say("Tools", names.join(", ")),
  };
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const report = await (token === undefined
    ? callSignedIn(url, plan)
    : callOnce({ ...plan, transport: new StreamableHTTPClientTransport(url, { requestInit }) })
  ).finally(() => questions.close());

  const { error } = report;
  if (options.json)
    printJson({ ...report, error: error && describeError(error), errorCode: codeOf(error) });
  else printReport(report);
  process.exitCode = report.outcome === "success" ? 0 : 1;
}

function actionOf({ tool, resource, prompt, arg = [] }: Options): Action {
  if (resource !== undefined) return { resource };
  const texts = splitPairs(arg, "--arg");
  if (prompt !== undefined) return { prompt, arguments: texts };
  return { tool, argumentsFor: (listed) => typeValues(texts, listed?.inputSchema) };
}

function printField(name: string, text: string) {
  const rest = text.length > MAX_PRINTED ? ` (${text.length} characters; --json prints all)` : "";
  print(`${name.padEnd(10)}${inertLine(clip(text, MAX_PRINTED))}${rest}`);
}

const codeOf = (error: unknown) => (error instanceof ProtocolError ? error.code : undefined);

function printReport({ outcome, result, error, httpStatus }: Report) {
  if (result !== undefined) printField("Result", JSON.stringify(result));
  if (error !== undefined) {
    printField("Error", `${httpStatus ? `HTTP ${httpStatus}: ` : ""}${describeError(error)}`);
  }
  if (codeOf(error) !== undefined) printField("Code", `${codeOf(error)}`);
  printField("Outcome", outcome);
}

async function printRecord(api: Api, { id }: Run) {
  print(`\nThe record of run ${id}:`);
  for (const row of await api.record(id)) {
    const faults = row.faults.length > 0 ? `fault: ${row.faults.join(", ")}` : "";
    print(
      `  ${(row.method ?? row.httpMethod).padEnd(26)} ${row.status ?? "---"}  ${row.outcome.padEnd(15)} ${faults}`.trimEnd(),
    );
  }
  print((await api.run(id)).story.join(" "));
}
