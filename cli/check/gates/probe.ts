/** One request by the official client, for the gates that take steps, and what came of it. */

import { ProtocolError } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../../core/json.ts";
import { UserError } from "../../errors.ts";
import { classify, type Report } from "../../reference/client.ts";
import { Connection, NotConnected } from "../../servers/connection.ts";
import { type CheckAttempt, timeoutOf } from "../bar.ts";
import type { Gate } from "./config.ts";

export interface Reply extends Pick<Report, "outcome" | "durationMs"> {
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
    const { outcome } = classify(error);
    const code = error instanceof ProtocolError && {
      errorCode: error.code,
      errorMessage: error.message,
    };
    return { outcome, ...code, cause: connection.explain(error), ...elapsed() };
  }
}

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

export async function connect(
  check: Gate & { protocol?: string | undefined },
): Promise<Connection> {
  const options = { protocol: check.protocol, timeoutMs: timeoutOf(check) };
  return Connection.open(check.server, options).catch((error) => {
    if (!(error instanceof NotConnected)) throw error;
    throw new UserError(`Cannot connect to the server: ${error.message}`);
  });
}

export async function toolsOf(connection: Connection, check: Gate): Promise<JsonObject[]> {
  return connection.list("tools", { timeout: timeoutOf(check) }).catch((error) => {
    throw new UserError(`The server would not list its tools: ${connection.explain(error)}`);
  });
}
