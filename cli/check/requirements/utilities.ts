/** Ping, cancellation, progress, logging, completion and pagination. */

import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { FACETS } from "../../../core/facets.ts";
import { asObject, type JsonObject } from "../../../core/json.ts";
import { metaKey } from "../../../core/revisions.ts";
import { MAX_PAGES } from "../../servers/connection.ts";
import { type Conversation, itemsOf } from "../wire/conversation.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import type { Requirement } from "./requirement.ts";

const { InvalidParams, MethodNotFound } = ProtocolErrorCode;
const PROGRESS = { modern: "basic/patterns/progress", legacy: "basic/utilities/progress" };

const isProgress = ({ message }: { message: JsonObject }) =>
  message.method === "notifications/progress";
const isLog = ({ message }: { message: JsonObject }) => message.method === "notifications/message";
const hasMore = ({ result }: Exchange) => typeof result?.nextCursor === "string";

/** These send nothing, and read what the server has said. */
export const UTILITY_MESSAGES: Requirement[] = [
  {
    id: "progress_token",
    basis: "must",
    clause: PROGRESS,
    title: "Reports progress on no open request",
    why: "A client cannot tell which request is meant, and reports an error.",
    remedy:
      "Send progress only with the progressToken of the request, as it was given, and only until you have answered.",
    check: ({ peer }) =>
      peer.heard.filter(isProgress).map(({ message, during, text }) => {
        const token = asObject(during?.params._meta).progressToken;
        const isOwn = token !== undefined && token === asObject(message.params).progressToken;
        return !isOwn && `No open request had the token of ${quote(text)}`;
      }),
  },
  {
    id: "progress_order",
    basis: "must",
    clause: PROGRESS,
    title: "Reports progress that does not increase",
    why: "A progress bar stands still or goes back, and a client may drop the notification.",
    remedy:
      "Give each notification a higher progress than the one before, even if the total is unknown.",
    check: ({ peer }) =>
      peer.exchanges.flatMap(({ heard, subject }) => {
        const steps = heard
          .filter(isProgress)
          .map(({ message }) => Number(asObject(message.params).progress));
        return steps
          .slice(1)
          .map(
            (step, at) =>
              step <= Number(steps[at]) &&
              `In ${subject}, progress went from ${steps[at]} to ${step}.`,
          );
      }),
  },
  {
    id: "undeclared_logging",
    basis: "must",
    clause: "server/utilities/logging#capabilities",
    title: "Sends log messages without declaring logging",
    why: "A client does not expect them, and cannot set their level.",
    remedy: 'Add "logging": {} to the capabilities, or log to stderr.',
    check: (conversation) =>
      conversation.peer.heard
        .filter((heard) => isLog(heard) && conversation.opening?.result)
        .map(({ text }) => !conversation.advertises("logging") && `It sent ${quote(text)}`),
  },
  {
    id: "unasked_logs",
    era: "modern",
    basis: "must",
    clause: "server/utilities/logging#per-request-log-level",
    title: "Sends log messages that the client did not ask for",
    why: "Since 2026-07-28, a client that wants log messages says so in each request.",
    remedy: `Send them only for a request that has "${metaKey("logLevel")}" in its _meta.`,
    // What a process logs as it starts, it sends before it knows the client's era.
    check: ({ peer, opening }) =>
      peer.heard.map(
        (heard) => isLog(heard) && heard.during !== opening && `It sent ${quote(heard.text)}`,
      ),
  },
];

export const LIST_ENDS: Requirement = {
  id: "endless_list",
  code: "hang",
  severity: "medium",
  basis: "advice",
  title: "Has a list that never ends",
  why: "A client follows nextCursor until there is none, so it goes on for ever, or lists the same items many times.",
  remedy: "Leave nextCursor out of the last page. An empty string is a cursor too.",
  check: ({ peer }) =>
    FACETS.flatMap((facet) => {
      const pages = peer.exchanges.filter(({ sent }) => sent.method === `${facet}/list`);
      const last = pages.at(-1);
      if (!last) return [];
      const how = pages.length < MAX_PAGES ? "a cursor that it gave before" : "a cursor";
      return (
        hasMore(last) &&
        `Page ${pages.length} of ${facet}/list has ${how}: ${JSON.stringify(last.result?.nextCursor)}.`
      );
    }),
};

async function ignoresNotifications(conversation: Conversation) {
  const { harmless } = conversation;
  if (!(await conversation.request(harmless)).result) return [];
  await conversation.notify("notifications/cancelled", { requestId: "misfire-never-sent" });
  await conversation.notify("notifications/misfire_unknown");
  const next = await conversation.request(harmless);
  return [
    !next.result &&
      next.describe(`After an unknown notification and a needless cancellation, ${harmless}`),
  ];
}

export const UTILITIES: Requirement[] = [
  {
    id: "ping",
    era: "legacy",
    basis: "must",
    clause: "basic/utilities/ping#behavior-requirements",
    title: "Does not answer a ping with an empty result",
    why: "A client that pings takes the server for dead, and disconnects.",
    remedy: 'Answer ping with "result": {}.',
    async check(conversation) {
      // The official clients send it with no params.
      const exchange = await conversation.peer.send({
        ...conversation.compose("ping"),
        params: undefined,
      });
      const isEmpty = exchange.result && Object.keys(exchange.result).every((it) => it === "_meta");
      return [!isEmpty && exchange.describe()];
    },
  },
  {
    id: "late_cancellation",
    basis: "must",
    clause: {
      modern: "basic/patterns/cancellation#timing-considerations",
      legacy: "basic/utilities/cancellation#timing-considerations",
    },
    title: "Stops working after a notification that it should ignore",
    why: "A cancellation often arrives after its request has ended, and newer clients send notifications that a server does not know.",
    remedy:
      "Ignore an unknown notification, and the cancellation of a request that you do not have.",
    check: (it) => (it.era === "modern" && it.transport === "http" ? [] : ignoresNotifications(it)),
  },
  {
    id: "log_level",
    era: "legacy",
    basis: "advice",
    severity: "medium",
    title: "Declares logging, and refuses to set a level",
    why: "Some clients set a level as they connect, and give up if that fails.",
    remedy: "Answer logging/setLevel with an empty result, or leave the capability out.",
    async check(conversation) {
      if (!conversation.advertises("logging")) return [];
      const exchange = await conversation.request("logging/setLevel", { level: "debug" });
      return [!exchange.result && exchange.describe()];
    },
  },
  {
    id: "completion",
    basis: "advice",
    title: "Declares completions, and does not have the method",
    why: "A client asks for completions while the user types, and gets an error each time.",
    remedy: "Answer completion/complete, with no values if need be, or leave the capability out.",
    async check(conversation) {
      const prompt = conversation.lists.prompts.find((it) => itemsOf(it.arguments).length > 0);
      if (!prompt || !conversation.advertises("completions")) return [];
      const exchange = await conversation.request("completion/complete", {
        ref: { type: "ref/prompt", name: prompt.name },
        argument: { name: itemsOf(prompt.arguments)[0]?.name, value: "" },
      });
      return [exchange.error?.code === MethodNotFound && exchange.describe()];
    },
  },
  {
    id: "invalid_cursor",
    basis: "should",
    clause: "server/utilities/pagination#error-handling",
    title: "Does not refuse an invalid cursor",
    why: "A client with a stale cursor gets the wrong page, and does not know to start again.",
    remedy: "Answer a cursor that you did not give out with the error -32602.",
    async check(conversation) {
      // A server that has one page gives out no cursor, so no client can bring back a bad one.
      const paged = conversation.peer.exchanges.find(hasMore)?.sent.method;
      if (paged === undefined) return [];
      const exchange = await conversation.request(`${paged}`, { cursor: "misfire-no-such-cursor" });
      return [
        exchange.error?.code !== InvalidParams &&
          exchange.describe(`${paged} with a made-up cursor`),
      ];
    },
  },
];
