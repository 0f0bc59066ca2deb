/** Opening, choosing a revision, capabilities, and shutting down. */

import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { clauses } from "../../../core/clauses.ts";
import { FACETS } from "../../../core/facets.ts";
import { asObject } from "../../../core/json.ts";
import { metaKey } from "../../../core/revisions.ts";
import { type Conversation, itemsOf } from "../wire/conversation.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import { type Defect, type Evidence, JSON_RPC, type Requirement } from "./requirement.ts";

/** No revision has these dates. */
export const NO_REVISION = "1999-01-01";
const FUTURE_REVISION = "2099-01-01";
const EXIT_MS = 5000;
const UNSUPPORTED_VERSION = -32022;

export const UNKNOWN_METHOD = "misfire/no_such_method";

/** Whether it is this JSON-RPC error, and on HTTP has this status too. */
export const isRefusal = ({ error, status }: Exchange, code: number, wanted = 400): boolean =>
  error?.code === code && (status ?? wanted) === wanted;

/** The specification's own example refuses a version in this way, so it cannot count as a breach. */
const namesItsVersions = ({ error }: Exchange) => Array.isArray(asObject(error?.data).supported);

/** If it does not, then the refusal of a second client says nothing about what that client sent. */
export const takesSecondClient = (conversation: Conversation): Promise<boolean> =>
  conversation.aside(({ isOpen }) => isOpen);

export const NO_HANDSHAKE: Defect = {
  id: "handshake",
  basis: "must",
  severity: "high",
  clause: { modern: "server/discover", legacy: "basic/lifecycle#initialization" },
  title: "Does not complete the handshake",
  why: "No client that opens this way can use the server.",
  remedy:
    "Answer initialize with your capabilities and a published protocolVersion, for every client. On HTTP, give each session a transport of its own, or keep no sessions.",
};

/** It also reads the lists, which most other requirements need. */
export const LISTS: Requirement = {
  id: "lists",
  code: "lost_tools",
  basis: "must",
  clause: { modern: "server/tools#capabilities", legacy: "basic/lifecycle#operation" },
  title: "Advertises a list that it does not give",
  why: "A client asks for each list that is advertised, and many give up on the server if one fails.",
  remedy: "Answer with the list, even an empty one, or leave the capability out.",
  async check(conversation) {
    const pages: Exchange[] = [];
    for (const facet of FACETS.filter((it) => conversation.advertises(it)))
      pages.push(...(await conversation.list(facet)));
    return pages.map((page) => !page.result && page.describe());
  },
};

async function listsUndeclared(conversation: Conversation) {
  const evidence: Evidence = [];
  for (const facet of FACETS.filter((it) => !conversation.advertises(it))) {
    const { result } = await conversation.request(`${facet}/list`);
    const { length } = itemsOf(result?.[facet]);
    evidence.push(length > 0 && `It does not declare ${facet}, and ${facet}/list gives ${length}.`);
  }
  return evidence;
}

export const LIFECYCLE: Requirement[] = [
  {
    id: "undeclared_list",
    code: "lost_tools",
    basis: "must",
    clause: "server/tools#capabilities",
    title: "Has tools, resources or prompts that it does not declare",
    why: "A client asks only for the lists in the server's capabilities, so it never sees these.",
    remedy: 'Add the capability, such as "tools": {}.',
    check: listsUndeclared,
  },
  {
    id: "second_client",
    severity: "high",
    on: "http",
    era: "legacy",
    basis: "must",
    clause: "basic/lifecycle#initialization",
    title: "Lets in only one client",
    why: "Nobody else can connect, and often the same client cannot after it restarts.",
    remedy:
      "Make a new transport for each initialize, and keep them by session id. Or keep no sessions.",
    check: (conversation) =>
      conversation.aside(({ isOpen, opening }) => [
        !isOpen && opening?.describe("A second client's initialize"),
      ]),
  },
  {
    id: "version_choice",
    once: true,
    era: "legacy",
    basis: "must",
    clause: clauses.versions,
    title: "Does not offer a revision of its own for one that it does not know",
    why: "Each new revision reaches clients first. They then cannot connect, or believe that the server speaks it.",
    remedy:
      "Keep a list of the revisions that you support. Answer with the client's if it is there, and else with your newest.",
    check: (conversation) =>
      conversation.aside(async ({ opening, isOpen }) => {
        if (isOpen) return [false];
        if (!opening || namesItsVersions(opening) || !(await takesSecondClient(conversation)))
          return [];
        return [opening.describe(`initialize with the made-up revision ${NO_REVISION}`)];
      }, NO_REVISION),
  },
  {
    id: "unsupported_version",
    era: "modern",
    basis: "must",
    clause: clauses.versions,
    title: "Does not refuse a revision that it does not know",
    why: "A newer client learns from this error which revision to try next.",
    remedy: `Answer with the error ${UNSUPPORTED_VERSION}, and list your revisions in data.supported. On HTTP, use the status 400.`,
    // As a newer client does, it opens with that revision.
    check: (conversation) =>
      conversation.aside(({ opening }) => {
        if (!opening) return [];
        const isSound = isRefusal(opening, UNSUPPORTED_VERSION) && namesItsVersions(opening);
        return [
          !isSound && opening.describe(`A request in the made-up revision ${FUTURE_REVISION}`),
        ];
      }, FUTURE_REVISION),
  },
  {
    id: "required_meta",
    era: "modern",
    basis: "must",
    clause: "basic#_meta",
    title: "Does not refuse a request that lacks the client's capabilities",
    why: "The server cannot know what such a client supports, and the client's bug stays hidden.",
    remedy:
      "Answer with the error -32602 if _meta lacks protocolVersion or clientCapabilities. On HTTP, use the status 400.",
    async check(conversation) {
      const _meta = { [metaKey("clientCapabilities")]: undefined };
      const exchange = await conversation.request(conversation.harmless, { _meta });
      const isSound = isRefusal(exchange, ProtocolErrorCode.InvalidParams);
      return [!isSound && exchange.describe("A request with no clientCapabilities")];
    },
  },
  {
    id: "any_id",
    basis: "must",
    clause: "basic#requests",
    title: "Fails a request whose id is 0 or a string",
    why: "The TypeScript client starts at 0, and others use strings.",
    remedy:
      "Tell a request from a notification by whether id is present, and copy the id as it is.",
    async check(conversation) {
      const { harmless, peer } = conversation;
      if (!(await conversation.request(harmless)).result) return [];
      const evidence: Evidence = [];
      for (const id of [0, "misfire-1"]) {
        const exchange = await peer.send(
          { ...conversation.compose(harmless), id },
          { mayBeUnreadable: true },
        );
        evidence.push(
          !exchange.result && exchange.describe(`${harmless} with the id ${JSON.stringify(id)}`),
        );
      }
      return evidence;
    },
  },
  {
    id: "unknown_method",
    code: "false_success",
    basis: "must",
    clause: `${JSON_RPC}#error_object`,
    title: "Gives a result for a method that it does not have",
    why: "Clients try methods to learn what a server supports, and take a result for a yes.",
    remedy: "Answer an unknown method with the error -32601.",
    async check(conversation) {
      const { answer } = await conversation.request(UNKNOWN_METHOD);
      return [answer && !("error" in answer) && `${UNKNOWN_METHOD} got ${quote(answer)}.`];
    },
  },
];

/** It ends the conversation, so it comes last. */
export const EXITS: Requirement = {
  id: "stays_running",
  once: true,
  code: "leak",
  on: "stdio",
  basis: { modern: "should", legacy: "advice" },
  clause: clauses.stopping,
  title: "Keeps running after its input has closed",
  why: "If the client dies, or started the server through a wrapper such as npx, nothing else ends the process.",
  remedy:
    "Exit when stdin ends. A timer or an open connection may be what keeps the process alive.",
  check: async (conversation) => [
    !(await conversation.close(EXIT_MS)) &&
      `It was still running ${EXIT_MS / 1000} s after stdin was closed.`,
  ],
};
