import { asObject, asString } from "../../core/json.ts";
import type { MistakeCode } from "../../core/mistakes.ts";
import { metaKey } from "../../core/revisions.ts";
import { type Incoming, isRequestId } from "../protocol/incoming.ts";
import { speaksModern, type Watched, type Watcher } from "./watcher.ts";

const LABEL = "[a-z](?:[a-z0-9-]*[a-z0-9])?";
const META_KEY = new RegExp(
  `^(?:${LABEL}(?:\\.${LABEL})*/)?(?:[a-z0-9](?:[\\w.-]*[a-z0-9])?)?$`,
  "i",
);
/** Drafts have had names such as DRAFT-2026-v1. */
const HAS_YEAR = /\d{4}-/;
const LONGEST_KEY = 256;
const TRACEPARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-|$)/;
const REMOVED_METHODS = new Set<string | null>(["ping", "logging/setLevel"]);
const HEADER_MISMATCH = -32020;
const NOT_A_MESSAGE = new Set<number | null>([-32700, -32600]);

/** The mistakes that show in one request, whatever came before it. */
const BROKEN_BY: [MistakeCode, (incoming: Incoming, revision: string) => boolean][] = [
  ["incomplete_accept", acceptsTooLittle],
  ["added_slash", ({ addedSlash }) => addedSlash === true],
  [
    "invented_version",
    ({ method, params }) =>
      method === "initialize" && !HAS_YEAR.test(asString(params.protocolVersion) ?? ""),
  ],
  ["batch", ({ kind }, revision) => kind === "batch" && revision > "2025-03-26"],
  [
    "notification_with_id",
    ({ kind, method }) => kind === "request" && /^notifications\//.test(`${method}`),
  ],
  ["posted_response", (incoming) => incoming.kind === "response" && speaksModern(incoming)],
  [
    "missing_meta",
    (incoming) => lacks(incoming, "protocolVersion") || lacks(incoming, "clientCapabilities"),
  ],
  ["missing_client_info", (incoming) => lacks(incoming, "clientInfo")],
  ["bad_meta_key", (incoming, revision) => revision > "2025-03-26" && hasBadKey(incoming)],
  ["bad_progress_token", ({ meta }) => "progressToken" in meta && !isRequestId(meta.progressToken)],
  ["removed_feature", usesRemoved],
];

/** Where a script changes a tool's schema, a client may lack a header that it was never told of. */
export const messageWatcher = (changesSchemas: boolean): Watcher => ({
  arrived({ incoming, session, mistakes }: Watched) {
    if (incoming.kind === "oauth" || incoming.kind === "process") return;
    const revision = session?.revision ?? incoming.revision ?? "";
    for (const [code, isBroken] of BROKEN_BY) if (isBroken(incoming, revision)) mistakes.add(code);
  },
  answered({ incoming, mistakes }, { outcome, errorCode, faulted, delivery }) {
    // An OAuth library may send a bare GET just to read the challenge. That is no request of MCP's.
    const isBare = incoming.httpMethod === "GET" && acceptsTooLittle(incoming);
    if (isBare && delivery.status === 401 && !incoming.headers.has("authorization"))
      for (const [code] of BROKEN_BY) mistakes.retract(code);
    // These two are found by the server's own checks.
    if (outcome === "refused" && NOT_A_MESSAGE.has(errorCode)) mistakes.add("not_json_rpc");
    if (errorCode === HEADER_MISMATCH && !faulted && !changesSchemas)
      mistakes.add("header_mismatch");
  },
});

function acceptsTooLittle({ httpMethod, headers, connection, lostChannel }: Incoming): boolean {
  if (connection || lostChannel) return false;
  const accept = headers.get("accept")?.toLowerCase() ?? "";
  if (httpMethod === "GET") return !accept.includes("text/event-stream");
  return (
    httpMethod === "POST" &&
    !(accept.includes("text/event-stream") && accept.includes("application/json"))
  );
}

const lacks = (incoming: Incoming, key: string) =>
  incoming.kind === "request" && speaksModern(incoming) && !(metaKey(key) in incoming.meta);

function hasBadKey(incoming: Incoming): boolean {
  const { meta } = incoming;
  const isBad = (key: string) => key.length <= LONGEST_KEY && !META_KEY.test(key);
  if (Object.keys(meta).some(isBad)) return true;
  if (!speaksModern(incoming)) return false;
  const { extensions } = asObject(meta[metaKey("clientCapabilities")]);
  return (
    Object.keys(asObject(extensions)).some((id) => isBad(id) || !id.includes("/")) ||
    ("traceparent" in meta && !TRACEPARENT.test(String(meta.traceparent)))
  );
}

function usesRemoved(incoming: Incoming): boolean {
  const { httpMethod, method, headers } = incoming;
  return (
    speaksModern(incoming) &&
    (httpMethod === "GET" ||
      REMOVED_METHODS.has(method) ||
      headers.has("mcp-session-id") ||
      headers.has("last-event-id"))
  );
}
