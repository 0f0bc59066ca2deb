import type { Script } from "../../../worker/types.ts";
import { sameJson } from "../ui/format.ts";

const OPENINGS =
  /^(open|initialize|server\/discover|notification|notifications\/initialized|stdio\/start)$/;
const LISTS = /\/list$/;
const LISTENS = /^(listen|subscriptions\/listen)$/;

const strikes = ({ rules = [] }: Script, methods: RegExp) =>
  rules.some(({ when }) => methods.test(when.method ?? "*"));

const effectsOf = ({ rules = [] }: Script) => rules.flatMap((rule) => rule.do);

const listed = ({ server = {} }: Script) => [
  server.tools,
  server.extraTools ?? [],
  server.structured ?? false,
  server.paging,
  server.capabilities,
  server.cache,
  server.tasks !== undefined,
];

/**
 * Why a client that connected under one script will not meet the next as it is meant, if so.
 * Clients settle the revision, list the tools and open their stream once, as they connect.
 */
export function reasonToReconnect(before: Script, after: Script): string | undefined {
  if (after.server?.oauth)
    return "this run asks for OAuth, so it needs the URL with a key, under Connect";
  if (before.server?.oauth) return "its OAuth grant ended with the last run";
  if (before.server?.sse || after.server?.sse)
    return "a client chooses between HTTP+SSE and Streamable HTTP as it connects";
  if (!sameJson(before.server?.revisions, after.server?.revisions))
    return "the server now speaks other protocol revisions, and clients keep the one they agreed";
  if (strikes(after, OPENINGS)) return "this scenario strikes while a client connects";
  if (strikes(after, LISTENS) || effectsOf(after).some((it) => "on" in it && it.on === "listen"))
    return "this scenario needs a listening stream, which clients open as they connect";
  if (strikes(after, LISTS)) return "this scenario strikes a list, and clients cache those";
  const listWasBent =
    strikes(before, LISTS) ||
    effectsOf(before).some((it) => it.effect === "change" && "name" in it);
  if (listWasBent || !sameJson(listed(before), listed(after)))
    return "what the server lists has changed, and clients cache that";
  if (before.server?.sessions) return "a legacy client's session ended with the last run";
  if (after.server?.sessions) return "a legacy client needs a session for this run";
  return undefined;
}
