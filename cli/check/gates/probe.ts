/** One request to a server under test, and what came of it. */

import { ProtocolError } from "@modelcontextprotocol/client";
import { asObject, type JsonObject } from "../../../core/json.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { UserError } from "../../errors.ts";
import { classify, type Report } from "../../reference/client.ts";
import { sampleArguments } from "../../sample.ts";
import { Connection, type ConnectOptions, NotConnected } from "../../servers/connection.ts";
import { type CheckAttempt, timeoutOf } from "../bar.ts";
import type { NamedTool } from "../fields.ts";
import type { Gate } from "./config.ts";

export const UNKNOWN_TOOL = "misfire_no_such_tool";

export interface Reply extends Pick<Report, "outcome" | "httpStatus" | "durationMs"> {
  result?: JsonObject;
  /** Of a JSON-RPC error. */
  errorCode?: number;
  /** That error's message as it was sent, which is for comparing and not for showing. */
  errorMessage?: string;
  /** The error's message, or the cause of the failure. */
  cause?: string;
}

export async function probe(
  connection: Connection,
  send: () => Promise<JsonObject>,
): Promise<Reply> {
  const started = performance.now();
  const elapsed = () => ({ durationMs: Math.round(performance.now() - started) });
  try {
    const result = await send();
    return { outcome: result.isError === true ? "tool_error" : "success", result, ...elapsed() };
  } catch (error) {
    const { outcome, httpStatus } = classify(error);
    const code = error instanceof ProtocolError && {
      errorCode: error.code,
      errorMessage: error.message,
    };
    return { outcome, httpStatus, ...code, cause: connection.explain(error), ...elapsed() };
  }
}

/** The server has said no, and has not broken down. */
export const isCleanError = ({ outcome, errorCode, httpStatus = 0 }: Reply) =>
  outcome === "tool_error" || errorCode !== undefined || (httpStatus >= 400 && httpStatus < 500);

export function describeReply({ outcome, errorCode, cause, durationMs }: Reply): string {
  if (outcome === "timeout") return `no answer in ${durationMs} ms`;
  if (errorCode !== undefined) return `the error ${errorCode}, ${cause}`;
  return cause ?? (outcome === "success" ? "a success" : "a tool error");
}

export const attemptOf = (reply: Reply, unmet: (string | false | undefined)[]): CheckAttempt => {
  const reasons = unmet.filter((reason) => typeof reason === "string");
  return {
    observed: reply.outcome,
    unmet: reasons,
    durationMs: reply.durationMs,
    stalled: reply.outcome === "timeout" && reasons.length > 0,
  };
};

/** Of something that was looked at, and took no request of its own. */
export const inspection = (...unmet: string[]): CheckAttempt => ({
  observed: unmet.length > 0 ? "invalid" : "valid",
  unmet,
  durationMs: 0,
  stalled: false,
});

/** For a gate that is about more than connecting, and cannot run without. */
export async function connect(
  check: Gate & { protocol?: string | undefined },
  more: Partial<ConnectOptions> = {},
): Promise<Connection> {
  const options = { protocol: check.protocol, timeoutMs: timeoutOf(check), ...more };
  return Connection.open(check.server, options).catch((error) => {
    throw error instanceof NotConnected ? cannotConnect(error.message) : error;
  });
}

export const cannotConnect = (cause: string) =>
  new UserError(`Cannot connect to the server: ${cause}`);

export async function toolsOf(connection: Connection, check: Gate): Promise<JsonObject[]> {
  return connection.list("tools", { timeout: timeoutOf(check) }).catch((error) => {
    throw new UserError(`The server would not list its tools: ${connection.explain(error)}`);
  });
}

export interface Callable {
  tool: JsonObject;
  name: string;
  /** The file's, or else made up from the schema. */
  arguments: JsonObject;
}

export const isListingOnly = (named: NamedTool[] | undefined) => named?.length === 0;

/** A read-only tool can still do harm, as when each call of an outside API is billed. */
function isSafe({ annotations }: JsonObject): boolean {
  const { readOnlyHint, destructiveHint, openWorldHint } = asObject(annotations);
  return readOnlyHint === true && !destructiveHint && !openWorldHint;
}

/** The tools that a gate may call: those that the file names, and the others that are safe. */
export function callable(listed: JsonObject[], named?: NamedTool[]): Callable[] {
  if (isListingOnly(named)) return [];
  // A call goes by name, so one risky tool rules out any other of the same name.
  const risky = new Set(listed.filter((tool) => !isSafe(tool)).map(({ name }) => name));
  const names = listed.map(({ name }) => `${name}`);
  const unknown = named?.find(({ name }) => !names.includes(name))?.name;
  if (unknown !== undefined) {
    const meant = nearMiss(unknown, names);
    const remedy = meant ? `Did you mean "${meant}"?` : "Remove it from tools.";
    throw new UserError(`The server lists no tool "${unknown}". ${remedy}`);
  }
  return listed.flatMap((tool) => {
    const own = named?.filter(({ name }) => name === tool.name).map((it) => it.arguments) ?? [];
    return (own.length === 0 && !risky.has(tool.name) ? [undefined] : own).map((given) => ({
      tool,
      name: `${tool.name}`,
      arguments: given ?? sampleArguments(tool.inputSchema),
    }));
  });
}

export function noteUncalled(listed: JsonObject[], called: Callable[]): string[] {
  const names = listed
    .filter((it) => !called.some(({ tool }) => tool === it))
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [
    `Not called, since they are not marked read-only, or are marked destructive or open-world. To call one, name it in tools: ${names.join(", ")}.`,
  ];
}
