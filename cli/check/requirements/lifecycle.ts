/** Opening, choosing a revision, capabilities, and shutting down. */

import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { clauses } from "../../../core/clauses.ts";
import { FACETS } from "../../../core/facets.ts";
import { metaKey } from "../../../core/revisions.ts";
import { type Conversation, itemsOf } from "../wire/conversation.ts";
import { type Exchange, quote } from "../wire/exchange.ts";
import { type Defect, type Evidence, JSON_RPC, type Requirement } from "./requirement.ts";

/** No revision has this date. */
export const NO_REVISION = "1999-01-01";
const EXIT_MS = 5000;

export const UNKNOWN_METHOD = "misfire/no_such_method";

/** Whether it is this JSON-RPC error, and on HTTP has this status too. */
export const isRefusal = ({ error, status }: Exchange, code: number, wanted = 400): boolean =>
  error?.code === code && (status ?? wanted) === wanted;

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
    title: "Accepts only one client",
    why: "Nobody else can connect, and often the same client cannot after it restarts.",
    remedy:
      "Make a new transport for each initialize, and keep them by session id. Or keep no sessions.",
    check: (conversation) =>
      conversation.aside(({ isOpen, opening }) => [
        !isOpen && opening?.describe("A second client's initialize"),
      ]),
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
    id: "optional_params",
    era: "legacy",
    basis: "must",
    clause: "basic#requests",
    title: "Fails a list request that has no params",
    why: "params is optional, and the TypeScript client leaves it out when it asks for a first page.",
    remedy: "Treat missing params as an empty object.",
    async check(conversation) {
      const { harmless, peer } = conversation;
      if (!(await conversation.request(harmless)).result) return [];
      const exchange = await peer.send({ ...conversation.compose(harmless), params: undefined });
      return [!exchange.result && exchange.describe(`${harmless} with no params`)];
    },
  },
  {
    id: "split_message",
    on: "stdio",
    basis: "must",
    clause: clauses.stdio,
    title: "Fails a message that arrives in pieces",
    why: "A pipe delivers a long message in several reads, so this hits only some calls.",
    remedy: "Gather the input, and parse it one line at a time.",
    async check(conversation) {
      const { harmless } = conversation;
      if (!(await conversation.request(harmless)).result) return [];
      const exchange = await conversation.request(
        harmless,
        {},
        { inPieces: true, mayBeUnreadable: true },
      );
      return [!exchange.result && exchange.describe()];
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
