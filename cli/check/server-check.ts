import { isObject } from "../../core/json.ts";
import { nearMiss } from "../../core/suggest.ts";
import { describeError } from "../errors.ts";
import type { InputFile, Objection, Path } from "../files/input-file.ts";
import { callOnce, type Report } from "../reference/client.ts";
import { type Fetch, transportTo, whyEnded } from "../servers/transport.ts";
import { TreeTransport } from "../servers/tree-transport.ts";
import { clip } from "../terminal.ts";
import { type CheckAttempt, type ReadyCheck, repeated, timeoutOf } from "./bar.ts";
import type { ServerCheck } from "./config.ts";

const MAX_DETAIL = 300;

/** Holds a server to an outcome or an HTTP status, on a fresh connection for each attempt. */
export function prepareServerCheck(check: ServerCheck, file: InputFile): ReadyCheck {
  const status = check.expected_http_status;
  const at = [...check.at, "tool", "arguments"];
  return {
    ...check,
    name: check.name ?? check.tool?.name ?? `HTTP ${status}`,
    warnings: file.describe(readOtherwise(check.tool?.arguments, at, file)),
    run: () => repeated(check, () => attemptServer(check)),
  };
}

/** The arguments that MCP Verdict, whose files these may be, would send as something else. */
function readOtherwise(value: unknown, path: Path, file: InputFile): Objection[] {
  if (Array.isArray(value) || isObject(value)) {
    return Object.entries(value).flatMap(([key, child]) =>
      readOtherwise(child, [...path, key], file),
    );
  }
  const older = file.inOlderYaml(path);
  if (!older) return [];
  const message = `${older.word} is sent as ${JSON.stringify(value)}, by YAML 1.2. MCP Verdict reads YAML 1.1, where it is ${older.meaning}. Put text in quotes, and write true, false or plain digits otherwise.`;
  return [{ path, message }];
}

async function attemptServer(check: ServerCheck): Promise<CheckAttempt> {
  const { server, tool, protocol, expected_http_status: status } = check;
  const http: { status?: number } = {};
  const transport = await transportTo(server, { fetch: status ? notingStatus(http) : undefined });

  let connected = false;
  let listed: string[] | undefined;
  const { outcome, error, durationMs } = await callOnce({
    transport,
    revision: protocol,
    action: tool && { tool: tool.name, argumentsFor: () => tool.arguments ?? {} },
    timeoutMs: timeoutOf(check),
    onConnected() {
      connected = true;
    },
    onTools(names) {
      listed = names;
    },
  }).finally(() => transport.close());

  const expected = check.expected ?? [`HTTP ${status}`];
  const observed = status && http.status ? `HTTP ${http.status}` : outcome;
  const met = expected.some((each) => each === observed);
  const unlisted = tool && listed && whyUnlisted(tool, listed, outcome, met);
  const complaint = transport instanceof TreeTransport && transport.lastComplaint();
  const ended = outcome === "transport_error" && whyEnded(transport);
  const detail = error && [describeError(error), ended || complaint].filter(Boolean).join(". ");
  return {
    observed,
    unmet: [
      ...(met ? [] : [`expected ${expected.join(" or ")}, observed ${observed}`]),
      ...(unlisted ? [unlisted] : []),
    ],
    durationMs,
    stalled: outcome === "timeout" && !met,
    ...(typeof detail === "string" && {
      detail: clip(detail, MAX_DETAIL),
    }),
    ...(!met &&
      !connected &&
      !http.status &&
      outcome === "transport_error" && { unreachable: true }),
  };
}

/**
 * A call of a misspelt tool fails, and would meet a check that expects the tool to fail. A protocol
 * error is the right answer for an unknown tool, though, so there only a likely slip counts.
 */
export function whyUnlisted(
  { name, listed: wanted }: NonNullable<ServerCheck["tool"]>,
  names: string[],
  outcome: Report["outcome"],
  met: boolean,
): string | undefined {
  if (names.includes(name)) {
    return wanted === false ? `the server lists the tool "${name}"` : undefined;
  }
  const meant = nearMiss(name, names);
  const harmless = outcome === "success" || (met && outcome === "protocol_error" && !meant);
  if (wanted === false || (harmless && !wanted)) return undefined;
  const remedy = meant
    ? `Did you mean "${meant}"?`
    : `It lists ${clip(names.join(", "), MAX_DETAIL) || "none"}.`;
  return `the tool "${name}" is not listed by the server. ${remedy} To call an unlisted tool on purpose, give it "listed: false".`;
}

/** Keeps in `last` the status of the newest request. A notification's 202 says nothing. */
const notingStatus =
  (last: { status?: number }): Fetch =>
  async (url, init) => {
    const isRequest = typeof init?.body === "string" && "id" in JSON.parse(init.body);
    if (isRequest) delete last.status;
    const response = await fetch(url, { ...init, redirect: "manual" });
    if (isRequest) last.status = response.status;
    return response;
  };
