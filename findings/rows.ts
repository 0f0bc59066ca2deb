/** What a row of the record says, in the terms that expectations share. */

import type { Observation } from "../core/observation.ts";
import { METHODS } from "../core/plan.ts";
import { MODERN_REVISION, type Revision } from "../core/revisions.ts";

export type Row = Observation;

export const startOf = (row: Row): number => Date.parse(row.at);

/** Infinity while it is open. */
export const endOf = (row: Row): number => startOf(row) + (row.durationMs ?? Infinity);

export const isCall = (row: Row): boolean => row.method === "tools/call";
/** It calls a tool, reads a resource or gets a prompt. */
export const asksForResult = ({ method }: Row): boolean =>
  Object.values(METHODS).some((it) => it === method);
export const isFaulted = (row: Row): boolean => row.faults.length > 0;
/** The script kept it from its result. */
export const isFailure = (row: Row): boolean =>
  isFaulted(row) && !["result", "accepted", "input_required"].includes(row.outcome);
export const isResume = (row: Row): boolean =>
  row.phase === "listen" && "last-event-id" in row.headers;
export const isListen = (row: Row): boolean => row.phase === "listen" && !isResume(row);
/** The client posted it, or wrote it to the process. */
export const isMessage = ({ httpMethod, phase }: Row): boolean =>
  (httpMethod === "POST" || httpMethod === "stdio") && phase !== "process";
/** The client's response to a request of the server's. */
export const isReply = (row: Row): boolean =>
  isMessage(row) && row.method === null && row.rpcId !== null;

export const isProcessStart = (row: Row): boolean =>
  row.phase === "process" && row.method === "stdio/start";
export const isCancelNotice = (row: Row): boolean => row.method === "notifications/cancelled";

export const isAuthorization = ({ method }: Row): boolean => method === "oauth/authorize";

export const isRefresh = ({ params }: Row): boolean => params?.grant_type === "refresh_token";

/** The server turned down the access token that the request had. */
export const refusesToken = ({ phase, status, headers }: Row): boolean =>
  phase !== "auth" && (status === 401 || status === 403) && "authorization" in headers;

/** A mistake that the server bore in a request that it answered is not why it refused another. */
export const wasTolerated = (code: string, all: Row[]): boolean =>
  all.some(({ outcome, mistakes }) => outcome === "result" && mistakes.includes(code));

/** Whether the client waits for the answer to this request. */
export const isAwaited = (row: Row): boolean => !isListen(row) && !isCancelNotice(row);

/** A client that cancels this long after a response has ended was not merely slow to say so. */
export const LATE_NOTICE_MS = 2000;

/** How long after a request's response had ended the client cancelled it, if it did. */
export function noticeDelayMs(row: Row, rows: Row[]): number | undefined {
  const notice =
    row.cancelled &&
    rows.find((it) => isCancelNotice(it) && it.seq > row.seq && it.params?.requestId === row.rpcId);
  return notice ? startOf(notice) - endOf(row) : undefined;
}

/** What the client was given, as it reads after "got". */
export function given({ outcome, status, errorCode, params }: Row): string {
  if (outcome === "tool_error") return "a result with isError";
  if (outcome === "rpc_error") return `the JSON-RPC error ${errorCode}`;
  if (outcome === "http_error" || outcome === "refused") return `HTTP ${status}`;
  if (outcome === "malformed") return "an invalid response";
  if (outcome === "input_required") return "input_required";
  if (outcome === "result") return "a result";
  if (outcome === "accepted" && params?.taskId) return "a task that had not ended";
  return status === null ? "no answer" : `HTTP ${status} with no response in it`;
}

const NEWEST_FIRST: Revision[] = [MODERN_REVISION, "2025-11-25", "2025-06-18"];
const OLDEST: Revision = "2025-03-26";

/** The revision that the client ended up speaking. Undefined if it never named one. */
export function revisionOf(rows: Row[]): Revision | undefined {
  const initialized = rows.some(
    ({ method, status, outcome }) =>
      method === "initialize" && (status === 200 || outcome === "result"),
  );
  // A probe may name the modern revision before initialize, and an echo a future one after it.
  const named = rows.flatMap(({ revision, phase }) =>
    revision === null || phase === "auth" || (initialized && revision >= MODERN_REVISION)
      ? []
      : [revision],
  );
  const last = named.at(-1);
  return last === undefined ? undefined : (NEWEST_FIRST.find((known) => known <= last) ?? OLDEST);
}

/** Whether `text` has a marker of the row's answer. */
export const shows = (text: string, { markers }: Row): boolean =>
  markers.some(({ word }) => text.includes(word));

/** Whether two requests were open at the same time. */
export const overlap = (a: Row, b: Row): boolean => startOf(a) < endOf(b) && startOf(b) < endOf(a);

/** The values of a space-separated OAuth scope. offline_access only asks for a refresh token. */
export const scopesIn = (text: unknown): string[] =>
  String(text ?? "")
    .split(" ")
    .filter((scope) => scope !== "" && scope !== "offline_access");
