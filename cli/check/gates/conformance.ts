import type { JsonObject } from "../../../core/json.ts";
import type { Finding } from "../../../findings/finding.ts";
import { breachesOf, describeBreaches } from "../../model-rules/index.ts";
import type { Tried } from "../bar.ts";
import { PROBES, THROUGHOUT } from "../requirements/index.ts";
import { EXITS, LISTS } from "../requirements/lifecycle.ts";
import { MISSING } from "../requirements/missing.ts";
import { ON_THEIR_OWN } from "../requirements/on-their-own.ts";
import { SIGN_IN } from "../requirements/sign-in.ts";
import { LISTED_TOOLS } from "../requirements/tools.ts";
import { LIST_ENDS } from "../requirements/utilities.ts";
import { type Conversation, itemsOf } from "../wire/conversation.ts";
import type { Exchange } from "../wire/exchange.ts";
import { Audit, CannotGoOn, type Setting } from "./audit.ts";
import { callable, isListingOnly, nameSome, within } from "./callable.ts";
import type { GateOf } from "./config.ts";
import { inEachRevision } from "./revisions.ts";

/** Of its resources and of its prompts, this many are fetched. */
const SAMPLE = 10;

type Check = GateOf<"conformance">;

/** The server meets each requirement, in each revision that it speaks. */
export const conformance = (check: Check, setting: Setting): Promise<Tried> =>
  Audit.run(check, setting, async (audit) => {
    const calls: Exchange[] = [];
    const eras = new Set<string>();
    async function work(conversation: Conversation) {
      // What is slow, such as calling the tools, is done only in the newest revision of each era.
      const isFirst = check.protocol !== undefined || !eras.has(conversation.era);
      eras.add(conversation.era);
      try {
        await audit.hold(conversation, [LISTS, LIST_ENDS, ...LISTED_TOOLS, ...PROBES]);
        if (!isFirst) return;
        holdToModelRules(audit, conversation);
        calls.push(...(await use(audit, conversation, check)));
        await audit.hold(conversation, [EXITS]);
        await conversation.close();
        await audit.hold(conversation, ON_THEIR_OWN);
      } finally {
        await conversation.close();
        await audit.hold(conversation, THROUGHOUT);
      }
    }
    const ifRefused = (conversation: Conversation) =>
      audit.hold(conversation, [
        ...(conversation.opening?.status === 401 ? SIGN_IN : []),
        ...THROUGHOUT,
      ]);
    await inEachRevision(audit, { protocol: check.protocol, scope: "all", work, ifRefused });
    accountFor(calls, audit);
  });

function holdToModelRules(audit: Audit, { lists, revision }: Conversation) {
  if (lists.tools.length === 0) return;
  const tools = lists.tools.map(({ name, inputSchema }) => ({ name: `${name}`, inputSchema }));
  const findings = describeBreaches(breachesOf(tools)).map(
    ({ tools: _, why, ...words }): Finding => ({
      code: "refused_by_model",
      severity: "medium",
      basis: "advice",
      ...words,
      why: `${why} Some agents repair this before they send it.`,
      spec: "",
    }),
  );
  audit.record(`${revision} model APIs`, findings);
}

/** Uses the server as a client would, so that there are results to judge. Gives the calls of tools. */
async function use(
  audit: Audit,
  conversation: Conversation,
  { tools, budget }: Check,
): Promise<Exchange[]> {
  if (isListingOnly(tools)) {
    audit.notes.add("No tool was called, and no resource or prompt read, since tools is empty.");
    return [];
  }
  const { lists } = conversation;
  const { calls, notes } = callable(lists.tools, tools);
  for (const note of notes) audit.notes.add(note);
  await audit.hold(conversation, MISSING);

  const made: Exchange[] = [];
  const request = (method: string, params?: JsonObject) => ({
    subject: method,
    send: () => conversation.request(method, params),
  });
  const requests = [
    ...calls.map(({ name, arguments: args }) => ({
      subject: name,
      send: async () => made.push(await conversation.call(name, args)),
    })),
    ...(conversation.advertises("resources") ? [request("resources/templates/list")] : []),
    ...lists.resources.slice(0, SAMPLE).map(({ uri }) => request("resources/read", { uri })),
    ...lists.prompts.slice(0, SAMPLE).map(({ name, arguments: wanted }) => {
      const required = itemsOf(wanted).filter((it) => it.required);
      return request("prompts/get", {
        name,
        arguments: Object.fromEntries(required.map((it) => [it.name, "1"])),
      });
    }),
  ];
  for (const { subject, send } of within(budget, requests, audit.notes))
    await audit.attempt(conversation, subject, send);
  return made;
}

/** Says which tools gave no result to judge. If they all broke down, the gate has not passed. */
function accountFor(calls: Exchange[], audit: Audit) {
  const remedy = "Give arguments that work under tools, in a check file";
  if (calls.length > 0 && calls.every((call) => call.brokeDown || !call.answer))
    throw new CannotGoOn(
      `No tool gave a result to judge: ${calls[0]?.describe()} ${remedy}, or fix the error.`,
    );
  const working = new Set(calls.filter((call) => call.succeeded).map(({ params }) => params.name));
  const failing = calls.map(({ params }) => params.name).filter((name) => !working.has(name));
  if (failing.length > 0)
    audit.notes.add(`Only an error was seen from ${nameSome(failing)}. ${remedy}.`);
}
