import {
  type Answer,
  itemsOf,
  messageItem,
  notAllowed,
  type StreamItem,
  streamAnswer,
} from "../protocol/answer.ts";
import type { Incoming, RequestId } from "../protocol/incoming.ts";
import { addressTo, mayBeSent } from "../protocol/notifications.ts";
import { eraOf } from "../protocol/revisions.ts";
import type { Ask } from "../script/effects/ask.ts";
import type { Change } from "../script/effects/change.ts";
import type { Setup } from "../script/setup.ts";
import type { Sealer } from "../seal.ts";
import type { Store } from "../store.ts";
import { callTool } from "./call-tool.ts";
import { CompletionPages } from "./completion-pages.ts";
import {
  type Conversation,
  InputNeeded,
  legacyConversation,
  modernConversation,
  RoundTrips,
} from "./conversation.ts";
import { Listeners } from "./listeners.ts";
import { Lists, type ToolChange } from "./lists.ts";
import { Mailbox } from "./mailbox.ts";
import { Rendezvous } from "./rendezvous.ts";
import type { Replays } from "./replays.ts";
import { type Blueprint, buildServer } from "./sdk-server.ts";
import { askLegacy, askModern, modernEndpoint } from "./sdk-transport.ts";
import { answerInSession } from "./session-transport.ts";
import { type Session, type SessionCounters, Sessions } from "./sessions.ts";
import { SpareServer } from "./spare-server.ts";
import type { Visit } from "./visit.ts";

/** What the server remembers. Its run stores it after each request. */
export interface ServerMemory {
  invocations: Record<string, number>;
  sessions: SessionCounters;
  toolChanges: ToolChange[];
}

export const freshMemory = (): ServerMemory => ({
  invocations: {},
  sessions: { opened: 0, forgotten: 0 },
  toolChanges: [],
});

interface Parts {
  runId: string;
  scenarioId: string;
  setup: Setup;
  asks: Ask[];
  memory: ServerMemory;
  store: Store;
  sealer: Sealer;
  replays: Replays;
  completionPath(page: number): string;
}

/**
 * A run's correct MCP server. The SDK answers every request. What a stateless handler cannot
 * do is added around it: legacy sessions, listening streams and questions to the client.
 */
export class HealthyServer {
  readonly listeners = new Listeners();
  readonly sessions: Sessions;
  readonly pages: CompletionPages;
  readonly #lists: Lists;
  readonly #roundTrips: RoundTrips;
  readonly #replies = new Rendezvous<unknown>();
  readonly #spare = new SpareServer();
  readonly #legacyRevisions: string[];

  constructor(private readonly parts: Parts) {
    const { setup, memory, store } = parts;
    this.sessions = new Sessions(store.within("session"), memory.sessions, (id) =>
      this.listeners.endSession(id),
    );
    this.pages = new CompletionPages(store.within("page"), this.listeners, parts.completionPath);
    this.#lists = new Lists(setup, memory.toolChanges);
    this.#roundTrips = new RoundTrips(parts.sealer, parts.runId, parts.asks);
    this.#legacyRevisions = setup.revisions
      .filter((revision) => eraOf(revision) === "legacy")
      .sort()
      .reverse();
  }

  /** Numbers a call as it arrives. Any other request gets the number of the latest call. */
  number(incoming: Incoming): number {
    const { invocations } = this.parts.memory;
    const isCall = incoming.kind === "request" && incoming.method === "tools/call";
    const name = isCall && this.#serves(incoming) && this.#lists.tool(incoming.name)?.name;
    if (!name) return Math.max(0, ...Object.values(invocations));
    if (!incoming.followUp) return this.#count(name);
    return this.#roundTrips.unseal(incoming)?.invocation ?? invocations[name] ?? 0;
  }

  /** `body` is the request's own, unless an effect has edited it. */
  async answer(visit: Visit, body: unknown): Promise<Answer> {
    const { incoming } = visit;
    const modern = this.#serves(incoming) === (incoming.era === "modern");
    if (modern) return this.#answerModern(visit, body);
    const { setup, replays } = this.parts;
    const post = (session?: Session) => this.#answerLegacy(visit, body, session);
    if (setup.sessions && incoming.era === "legacy") {
      const { sessions, listeners } = this;
      return answerInSession({ setup, sessions, listeners, replays, post }, visit);
    }
    return incoming.httpMethod === "POST" ? post() : notAllowed("POST");
  }

  change(change: Change): void {
    if (change.what === "forget_sessions") {
      this.sessions.forgetAll();
      this.listeners.endSessions();
      return;
    }
    this.#lists.change(change);
    const announce = () =>
      this.listeners.broadcast(async function* ({ incoming }) {
        const message = addressTo(incoming, {
          jsonrpc: "2.0",
          method: "notifications/tools/list_changed",
        });
        for (let i = 0; i < change.notify && mayBeSent(message, incoming); i++)
          yield messageItem(message);
      });
    if (change.afterMs > 0) setTimeout(announce, change.afterMs);
    else announce();
  }

  /** Waits for the POST that answers a request of ours. */
  expectReply(visit: Visit, id: RequestId, timeoutMs: number, signal: AbortSignal) {
    visit.note("question");
    return this.#replies.wait(replyKey(visit.incoming, id), timeoutMs, signal);
  }

  #serves({ era }: Incoming) {
    return this.parts.setup.revisions.some((revision) => eraOf(revision) === era);
  }

  /** A later leg matches no rule, so its question comes from its sealed state. */
  #askOf({ incoming, ask }: Visit): Ask | undefined {
    const continued = incoming.followUp ? this.#roundTrips.unseal(incoming)?.ask : undefined;
    return continued ?? ask ?? this.parts.setup.ask;
  }

  #count(toolName: string): number {
    const { invocations } = this.parts.memory;
    invocations[toolName] = (invocations[toolName] ?? 0) + 1;
    return invocations[toolName];
  }

  async #answerModern(visit: Visit, body: unknown): Promise<Answer> {
    const { incoming } = visit;
    const conversation = () => modernConversation(visit, this.#askOf(visit), this.#roundTrips);
    const blueprint = this.#blueprint(visit, body, undefined, conversation);
    const isPlainCall =
      incoming.method === "tools/call" && !incoming.followUp && body === incoming.body;
    const tool = isPlainCall && this.#lists.tool(incoming.name);
    const endpoint = tool
      ? this.#spare.take(tool, blueprint)
      : modernEndpoint(buildServer(blueprint));
    const answer = await askModern(endpoint, incoming, body);
    if ("status" in answer) return answer;
    return this.listeners.subscribe(answer, { incoming, signal: visit.wire });
  }

  /** The answer is JSON, unless the tool asks a question first: then it becomes a stream. */
  #answerLegacy(visit: Visit, body: unknown, session: Session | undefined): Promise<Answer> {
    const { incoming } = visit;
    if (incoming.kind === "response" && incoming.id !== null) {
      if (this.#replies.deliver(replyKey(incoming, incoming.id), body)) visit.note("answer");
    }
    return new Promise((resolve, reject) => {
      let stream: Mailbox<StreamItem> | undefined;
      const conversation = () =>
        legacyConversation({
          session,
          expectReply: (id, timeoutMs) => this.expectReply(visit, id, timeoutMs, visit.work),
          send(item) {
            if (!stream) {
              stream = new Mailbox();
              resolve(streamAnswer(stream.read(visit.work)));
            }
            stream.push(item);
          },
        });
      const mcp = buildServer(this.#blueprint(visit, body, session, conversation));
      askLegacy(mcp, incoming, body).then(async (answer) => {
        if (!stream) return resolve(answer);
        for await (const item of itemsOf(answer)) stream.push(item);
        stream.close();
      }, reject);
    });
  }

  #blueprint(
    visit: Visit,
    body: unknown,
    session: Session | undefined,
    conversation: () => Conversation,
  ): Blueprint {
    const { incoming } = visit;
    const { setup, scenarioId } = this.parts;
    // A script may invent a requestState with `edit`. Only one that a tool relies on is checked.
    const checksState =
      incoming.followUp && (this.parts.asks.length > 0 || this.#lists.tool(incoming.name)?.use);
    const verifyState = () => {
      if (!this.#roundTrips.unseal(incoming)) throw new Error("This run did not seal that state");
    };
    return {
      lists: this.#lists,
      legacyRevisions: this.#legacyRevisions,
      messages: [body].flat(),
      values: visit.values,
      ...(checksState && { verifyState }),
      call: async (tool, args) => {
        const invocation =
          incoming.kind === "batch" ? this.#count(tool.name) : visit.values.invocation;
        const values = { ...visit.values, invocation };
        const completionPage = () => this.pages.offer(visit, session);
        try {
          const result = await callTool({
            tool,
            args,
            scenarioId,
            setup,
            ask: this.#askOf(visit),
            values,
            session,
            conversation,
            completionPage,
          });
          visit.note("execution");
          return result;
        } catch (error) {
          if (error instanceof InputNeeded) return error.result;
          throw error;
        }
      },
    };
  }
}

const replyKey = ({ headers }: Incoming, id: RequestId) =>
  JSON.stringify([headers.get("mcp-session-id"), id]);
