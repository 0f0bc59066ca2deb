/** Streamable HTTP: statuses, content types, Origin and the protocol's own headers. */

import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { clauses } from "../../../core/clauses.ts";
import { isLocal } from "../../http.ts";
import type { Conversation } from "../wire/conversation.ts";
import type { Exchange, Manner } from "../wire/exchange.ts";
import { isRefusal, NO_REVISION, UNKNOWN_METHOD } from "./lifecycle.ts";
import { MODERN_HTTP, type Requirement } from "./requirement.ts";

const HEADER_MISMATCH = -32020;
/** Only ever the value of a header. The name is reserved, and is never looked up. */
const STRANGER = "misfire.invalid";
/** A server may hold back a stream's headers until it has an event to send. */
const LISTEN_MS = 3000;
const SECURITY = {
  modern: `${MODERN_HTTP}#security--endpoint`,
  legacy: "basic/transports#security-warning",
};

const sendWith = (conversation: Conversation, headers: Manner["headers"]) =>
  conversation.request(conversation.harmless, {}, { headers });

const fromWebPage = (conversation: Conversation) =>
  sendWith(conversation, { origin: `http://${STRANGER}` });

/** As a browser sends it, once a site's name has been pointed at this machine. */
async function afterRebinding(conversation: Conversation): Promise<Exchange | undefined> {
  const { url } = conversation;
  if (!url || !isLocal(url)) return undefined;
  const host = url.port ? `${STRANGER}:${url.port}` : STRANGER;
  return conversation.openAsStranger({ host, origin: `${url.protocol}//${host}` });
}

/** These send nothing, and read the responses that the server has given. */
export const HTTP_RESPONSES: Requirement[] = [
  {
    id: "notification_status",
    on: "http",
    basis: "must",
    clause: clauses.sending,
    title: "Does not accept a notification with 202 and no body",
    why: "A strict client, such as Codex, fails to connect if notifications/initialized gets anything else.",
    remedy: "Answer a POST that has no id with the status 202, and an empty body.",
    check: ({ peer }) =>
      peer.exchanges
        .filter(({ sent, isRequest }) => sent.method !== undefined && !isRequest)
        .map((exchange) => {
          const { sent, status = 0, body } = exchange;
          const mayRefuse = sent.method !== "notifications/initialized" && status >= 400;
          return !mayRefuse && (status !== 202 || body !== "") && exchange.describe();
        }),
  },
  {
    id: "content_type",
    on: "http",
    basis: "must",
    clause: clauses.sending,
    title: "Answers a request with neither JSON nor an event stream",
    why: "A client chooses how to read a response by its Content-Type, and fails on any other.",
    remedy: "Send the response as application/json, or as an event in text/event-stream.",
    check: ({ peer }) =>
      peer.exchanges
        .filter(({ isRequest, isHttpOk }) => isRequest && isHttpOk)
        .map(({ subject, status, mediaType, body }) => {
          const isSound =
            mediaType === "text/event-stream" || (mediaType === "application/json" && body !== "");
          return (
            !isSound &&
            `${subject} got HTTP ${status} with ${body ? mediaType || "no Content-Type" : "no body"}.`
          );
        }),
  },
  {
    id: "stream_unanswered",
    code: "hang",
    severity: "medium",
    on: "http",
    basis: "should",
    clause: clauses.streams,
    title: "Ends a request's event stream without the response",
    why: "The official clients then wait for their whole timeout.",
    remedy:
      'Send the response before you end the stream, as an event of the type "message" that ends with an empty line.',
    check: ({ peer }) =>
      peer.exchanges
        .filter((it) => it.isRequest && it.isHttpOk && it.mediaType === "text/event-stream")
        .map(
          ({ answer, failure, subject }) =>
            !answer && !failure && `The stream of ${subject} ended with no response.`,
        ),
  },
];

export const HTTP: Requirement[] = [
  {
    id: "dns_rebinding",
    code: "unsafe",
    severity: "high",
    on: "http",
    basis: "must",
    clause: SECURITY,
    title: "Serves any web page that the user visits",
    why: "A site can point its own name at 127.0.0.1, which is called DNS rebinding. Its scripts can then call the server's tools.",
    remedy:
      "Answer 403 if the request has an Origin header that is not on your list. Most SDKs have an option for the allowed origins and hosts.",
    async check(conversation) {
      const exchange = await afterRebinding(conversation);
      return exchange
        ? [exchange.result && `A request with ${STRANGER} as its Host and Origin was served.`]
        : [];
    },
  },
  {
    // Which origins are valid is for the server to say, so serving one is not proof of a breach.
    id: "any_origin",
    code: "unsafe",
    on: "http",
    basis: "advice",
    title: "Serves a request from an unknown Origin",
    why: "The specification says that a server must validate Origin. Serving every origin is right only for a server that any web page may use.",
    remedy: "Answer 403 if the request has an Origin header that is not on your list.",
    async check(conversation) {
      if ((await afterRebinding(conversation))?.result) return [];
      return [
        (await fromWebPage(conversation)).result &&
          `A request with the Origin http://${STRANGER} was served.`,
      ];
    },
  },
  {
    id: "origin_status",
    on: "http",
    since: "2025-11-25",
    basis: "must",
    clause: SECURITY,
    title: "Refuses an unknown Origin with a status other than 403",
    why: "A client takes other statuses to mean other things, such as an expired session or a need to sign in.",
    remedy: "Use the status 403.",
    async check(conversation) {
      const exchange = await fromWebPage(conversation);
      if (exchange.result || !(await sendWith(conversation, {})).result) return [];
      return [exchange.status !== 403 && exchange.describe("A request from an unknown Origin")];
    },
  },
  {
    id: "get",
    on: "http",
    era: "legacy",
    basis: "must",
    clause: clauses.listening,
    title: "Answers a GET with neither an event stream nor 405",
    why: "Most clients send a GET as they connect. On any other answer they report an error, or reconnect without end.",
    remedy: "If you have no stream to offer, answer a GET with the status 405.",
    async check({ peer }) {
      const { status, mediaType, isHttpOk } = await peer.send(
        {},
        { http: { method: "GET" }, until: (it) => it.status !== undefined, listenMs: LISTEN_MS },
      );
      if (status === undefined) return [];
      const isSound = status === 405 || (isHttpOk && mediaType === "text/event-stream");
      return [!isSound && `A GET got HTTP ${status} with ${mediaType || "no Content-Type"}.`];
    },
  },
  {
    id: "stream_stays_open",
    code: "leak",
    on: "http",
    basis: "should",
    clause: clauses.streams,
    title: "Keeps a request's event stream open after the response",
    why: "Each request then holds a connection, until the client has none left.",
    remedy: "End the stream once you have sent the response.",
    async check(conversation) {
      const manner = { until: () => false, listenMs: LISTEN_MS };
      const { answer, failure, subject } = await conversation.request(
        conversation.harmless,
        {},
        manner,
      );
      if (!answer) return [];
      return [
        failure?.kind === "timeout" &&
          `The stream of ${subject} had its response, and was open after ${LISTEN_MS / 1000} s.`,
      ];
    },
  },
  {
    id: "version_header",
    on: "http",
    era: "legacy",
    since: "2025-06-18",
    basis: "must",
    clause: "basic/transports#protocol-version-header",
    title: "Does not refuse an unknown MCP-Protocol-Version with 400",
    why: "The client believes that the server speaks its revision, and misreads the answers.",
    remedy: "Answer 400 if the header names a revision that you do not support.",
    async check(conversation) {
      const { status } = await sendWith(conversation, { "mcp-protocol-version": NO_REVISION });
      return [
        status !== 400 && `A request with the made-up revision ${NO_REVISION} got HTTP ${status}.`,
      ];
    },
  },
  {
    id: "header_mismatch",
    on: "http",
    era: "modern",
    basis: "must",
    clause: `${MODERN_HTTP}#server-validation`,
    title: "Does not refuse a request whose headers differ from its body",
    why: "A gateway may allow a request by its headers, while the server acts on its body.",
    remedy: `Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body. Answer 400 with the error ${HEADER_MISMATCH} if one is missing or differs.`,
    async check(conversation) {
      const missing = await sendWith(conversation, { "mcp-method": undefined });
      const other = await sendWith(conversation, { "mcp-method": "tools/list" });
      const older = await sendWith(conversation, { "mcp-protocol-version": "2025-11-25" });
      return [
        !isRefusal(missing, HEADER_MISMATCH) && missing.describe("A request with no Mcp-Method"),
        !isRefusal(other, HEADER_MISMATCH) &&
          other.describe("A request with another Mcp-Method than its body"),
        // A server of both eras may refuse this one by the rules of the older.
        older.status !== 400 &&
          older.describe("A request with another MCP-Protocol-Version than its body"),
      ];
    },
  },
  {
    id: "unknown_method_status",
    on: "http",
    era: "modern",
    basis: "must",
    clause: `${MODERN_HTTP}#protocol-version-header`,
    title: "Does not answer an unknown method with 404 and -32601",
    why: "From those two, a client learns that the server speaks 2026-07-28 and only lacks the method.",
    remedy: "Use the status 404, with the error -32601 as the body.",
    async check(conversation) {
      const exchange = await conversation.request(UNKNOWN_METHOD);
      return exchange.result
        ? []
        : [!isRefusal(exchange, ProtocolErrorCode.MethodNotFound, 404) && exchange.describe()];
    },
  },
  {
    id: "broken_json",
    on: "http",
    basis: "advice",
    title: "Gives a 5xx for a body that is not JSON",
    why: "A 5xx tells a client or a proxy to send the same body again.",
    remedy: "Answer 400 with the error -32700.",
    async check(conversation) {
      const exchange = await conversation.peer.send(
        {},
        { http: { method: "POST", body: '{"jsonrpc":' } },
      );
      // A server may answer, and die a moment later.
      await sendWith(conversation, {});
      return [(exchange.brokeDown || !exchange.status) && exchange.describe("Half a message")];
    },
  },
];
