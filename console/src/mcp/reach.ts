import type { Rule, Script } from "../../../worker/types.ts";
import { needsHandshake, toolOf } from "./requests.ts";

/** What the console's own clients can meet of a script, so that a healthy answer misleads nobody. */

const HANDSHAKE = ["open", "initialize", "notification", "notifications/initialized"];
const OF_ANY_CALL = ["*", "request"];
/** More would no longer be a snippet. */
const MOST_CALLS = 10;

const methodOf = ({ when }: Rule) => when.method ?? "*";

/** How many calls it takes to meet the script, and to see what a change leaves behind. */
export function callsFor({ rules = [] }: Script): number {
  const needed = rules.map((rule) => {
    if (rule.when.chance !== undefined) return MOST_CALLS;
    if (![...OF_ANY_CALL, "tools/call"].includes(methodOf(rule))) return 1;
    return (rule.when.nth ?? 1) + Number(rule.do.some(({ effect }) => effect === "change"));
  });
  return Math.min(Math.max(1, ...needed), MOST_CALLS);
}

const readsOf = ({ server }: Script) =>
  server?.extraResources ?? server?.extraPrompts ?? server?.instructions;

/** What none of them does. */
function beyondAny(script: Script): string | undefined {
  const { rules = [], server } = script;
  if (server?.upstream)
    return "Calls of your own server are real, so this names none of its tools.";
  if (readsOf(script)) return OTHER_REQUESTS;
  if (server?.sse) return "It posts to the URL, and does not go on to HTTP+SSE after the 405.";
  if (server?.tasks) return "It does not ask for tasks, so it gets a plain result.";
  if (rules.some((rule) => rule.do.some(({ effect }) => effect === "process")))
    return "It uses HTTP, where no process can fail: give your client the stdio config.";
  if (
    rules.length > 0 &&
    rules.every(({ when }) => (when.name ?? toolOf(script)) !== toolOf(script))
  )
    return "This scenario strikes another tool than the one that is called here.";
  return beyondSomeCalls(rules);
}

/** They make a few calls, one after another. */
function beyondSomeCalls(rules: Rule[]): string | undefined {
  const nthOf = ({ when }: Rule) => when.nth ?? 1;
  const onCalls = rules.filter((rule) => [...OF_ANY_CALL, "tools/call"].includes(methodOf(rule)));
  if (onCalls.some((rule) => nthOf(rule) > MOST_CALLS))
    return `It makes ${MOST_CALLS} calls at most, and a fault strikes later than that.`;
  if (onCalls.some(({ when: { chance = 1 } }) => (1 - chance) ** MOST_CALLS > 0.1))
    return `A fault strikes so rarely that ${MOST_CALLS} calls may not meet it.`;
  const delayed = onCalls.filter((rule) => rule.do.some(({ effect }) => effect === "wait"));
  if (delayed.some((slow) => onCalls.some((rule) => nthOf(rule) > nthOf(slow))))
    return "It makes one call at a time, so no call is open while another is delayed.";
  return undefined;
}

const OTHER_REQUESTS = "This scenario strikes other requests, which your client will have to send.";

/** Why posts of `method` alone, as curl and "Try it" make them, do not meet the script. */
export function beyondPosts(script: Script, method = "tools/call"): string | undefined {
  const { rules = [], server = {} } = script;
  if (server.oauth) return "It does not go through OAuth: that part is for your client.";
  const legacy = needsHandshake(script);
  const sent = [...OF_ANY_CALL, method, ...(legacy ? HANDSHAKE : [])];
  const unspoken = legacy ? "modern" : "legacy";
  const inReach = rules.filter((it) => sent.includes(methodOf(it)) && it.when.era !== unspoken);
  const effects = inReach.flatMap((rule) => rule.do);
  const asks =
    server.ask ??
    effects.some((it) => it.effect === "ask" || (it.effect === "inject" && it.awaitReply));
  const isListed = server.paging ?? server.extraTools ?? server.cache ?? server.capabilities;
  return (
    (method === "tools/call" ? beyondAny(script) : undefined) ??
    ((rules.length > 0 ? inReach.length === 0 : isListed) ? OTHER_REQUESTS : undefined) ??
    (asks ? "It does not answer the server's question." : undefined)
  );
}

/** Why the TypeScript client does not. It lists the tools, listens, signs in, answers and calls. */
export function beyondClient(script: Script): string | undefined {
  const { rules = [], server = {} } = script;
  const unsent = /^(resources|prompts|completion|logging)\/|^ping$/;
  const isElsewhere =
    rules.length > 0
      ? rules.every((rule) => unsent.test(methodOf(rule)))
      : (server.paging?.facet ?? "tools") !== "tools";
  return beyondAny(script) ?? (isElsewhere ? OTHER_REQUESTS : undefined);
}
