/** What holds for every message. These send nothing, and read all that the server has said. */

import { clauses } from "../../../core/clauses.ts";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { type Heard, quote } from "../wire/exchange.ts";
import { isResponse } from "../wire/peer.ts";
import type { Requirement } from "./requirement.ts";

const NEEDS_CAPABILITY = ["roots/list", "sampling/createMessage", "elicitation/create"];

const isMessage = ({ message }: Heard) => "method" in message || isResponse(message);
const isAnswer = ({ message, during }: Heard) => during?.answer === message;
const isStray = (heard: Heard) => isResponse(heard.message) && !isAnswer(heard);
/** A notification has no id, so a reply to it has none, or its language's empty value. */
const answersNotification = (heard: Heard) =>
  isStray(heard) && heard.after !== undefined && !heard.message.id;

function flawOf(message: JsonObject): string | false {
  const { jsonrpc, method, params, result, error } = message;
  if (jsonrpc !== "2.0") return 'lacks "jsonrpc": "2.0"';
  if ("method" in message) {
    if (typeof method !== "string") return "has a method that is not a string";
    if (message.id === null) return "has a null id";
    return params !== undefined && !isObject(params) && "has params that are not an object";
  }
  if ("result" in message === "error" in message) return "has both or neither of result and error";
  if ("result" in message) return !isObject(result) && "has a result that is not an object";
  const { code, message: text } = asObject(error);
  const isSound = Number.isInteger(code) && typeof text === "string";
  return !isSound && "has an error without an integer code and a message";
}

export const MESSAGES: Requirement[] = [
  {
    id: "stdout",
    on: "stdio",
    basis: "must",
    clause: clauses.stdio,
    title: "Writes text to stdout that is not an MCP message",
    why: "A client reads each line of stdout as a message. Some skip a line that is not one, and others disconnect.",
    remedy:
      "Write logs and banners to stderr, as with console.error or print(..., file=sys.stderr). Write each message on a single line.",
    check: ({ peer }) =>
      peer.heard.map(
        (it) => !isMessage(it) && `stdout has a line that is not an MCP message: ${quote(it.text)}`,
      ),
  },
  {
    id: "json_rpc",
    basis: "must",
    clause: "basic#messages",
    title: "Sends a message that is not valid JSON-RPC",
    why: "The official clients drop such a message, so a request that it answers times out.",
    remedy:
      'Give every message "jsonrpc": "2.0". Give a response either a result object, or an error with an integer code and a message. Leave out a field that has no value.',
    check: ({ peer, transport }) =>
      peer.heard.map((heard) => {
        const flaw = isMessage(heard)
          ? flawOf(heard.message)
          : transport === "http" && "is not JSON-RPC";
        return flaw && `A message ${flaw}: ${quote(heard.text)}`;
      }),
  },
  {
    id: "answers_notification",
    on: "stdio",
    basis: "must",
    clause: "basic#notifications",
    title: "Replies to a notification",
    why: "A strict client, such as Codex, closes the connection when it gets a response to no request.",
    remedy: "Send nothing back for a message that has no id, even if its method is unknown.",
    check: ({ peer }) =>
      peer.heard.map(
        (it) => answersNotification(it) && `After ${it.after}, it wrote ${quote(it.text)}`,
      ),
  },
  {
    id: "response_id",
    basis: "must",
    clause: clauses.responses,
    title: "Sends a response whose id belongs to no open request",
    why: "A client finds the request by the id. With another id, or the same one as another type, the request times out.",
    remedy:
      "Answer each request once, with exactly its id. An id can be a number, including 0, or a string.",
    check: ({ peer }) =>
      peer.heard.map((heard) => {
        const { message, during, text } = heard;
        if (isStray(heard))
          return !answersNotification(heard) && `No request was waiting for ${quote(text)}`;
        if (!isAnswer(heard) || message.id === during?.sent.id) return false;
        const wasUnread = during?.manner.mayBeUnreadable && "error" in message && !message.id;
        return (
          !wasUnread &&
          `The request with the id ${JSON.stringify(during?.sent.id)} got ${quote(text)}`
        );
      }),
  },
  {
    id: "client_capability",
    era: "legacy",
    basis: "must",
    clause: "basic/lifecycle#operation",
    title: "Asks the client for something that it did not offer",
    why: "A client without that capability answers with an error, or not at all.",
    remedy:
      "Read the client's capabilities in initialize before you ask for roots, sampling or elicitation.",
    check: ({ peer }) =>
      peer.heard.map(
        ({ message: { method } }) =>
          NEEDS_CAPABILITY.some((it) => it === method) &&
          `It sent ${method} to a client with no capabilities.`,
      ),
  },
  {
    id: "own_request",
    era: "modern",
    basis: "must",
    clause: "basic/patterns/mrtr",
    title: "Sends a request of its own",
    why: "Since 2026-07-28, clients do not answer requests.",
    remedy: 'To ask the client for something, return a result with "resultType": "input_required".',
    check: ({ peer }) =>
      peer.heard.map(
        ({ message, text }) => "method" in message && "id" in message && `It sent ${quote(text)}`,
      ),
  },
  {
    id: "reserved_code",
    era: "modern",
    basis: "must",
    clause: "basic#error-codes",
    title: "Uses an error code that the specification reserves",
    why: "A client may take the error for one that the specification defines, and act on that.",
    remedy:
      "Use -32602 for a resource that is not found. For errors of your own, use codes outside -32768 to -32000.",
    check: ({ peer }) =>
      peer.exchanges.map((exchange) => {
        const code = Number(exchange.error?.code);
        return (code === -32002 || (code <= -32023 && code >= -32099)) && exchange.describe();
      }),
  },
];
