import { asObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { toolMarker } from "../../core/marker.ts";
import { eraOf, FIRST_REVISION } from "../../core/revisions.ts";
import type { Introduction } from "../../core/upstream-messages.ts";
import {
  type Answer,
  itemsOf,
  notAllowed,
  type StreamItem,
  streamAnswer,
} from "../protocol/answer.ts";
import { asksAfterTask, type Incoming, type RequestId } from "../protocol/incoming.ts";
import { clip } from "../record/redact.ts";
import type { Change } from "../script/change.ts";
import type { Listener } from "../script/effect.ts";
import { valueAt } from "../script/pointer.ts";
import { type Ask, isStateless } from "../script/question.ts";
import type { CallContext, Responder } from "../script/responder.ts";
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
import { IdempotencyKeys } from "./idempotency.ts";
import { Listeners } from "./listeners.ts";
import { Lists, type ServedTool, type ToolChange } from "./lists.ts";
import { Mailbox } from "./mailbox.ts";
import { Rendezvous } from "./rendezvous.ts";
import { Reports } from "./reports.ts";
import { askLegacy, askModern } from "./sdk-handler.ts";
import { buildServer, type ServerOptions } from "./sdk-server.ts";
import { TaskBoard } from "./tasks/board.ts";
import { deskFor } from "./tasks/index.ts";

/** What the server remembers. Its run stores it after each request. */
export interface ServerMemory {
  invocations: Record<string, number>;
  toolChanges: ToolChange[];
}

interface Parts {
  runId: string;
  scenarioId: string;
  setup: Setup;
  /** Every question in the script. */
  asks: Ask[];
  memory: ServerMemory;
  store: Store;
  sealer: Sealer;
  completionPath(page: number): string;
}

/**
 * A run's correct MCP server. The SDK answers every request. What a stateless handler cannot
 * do is added around it: listening streams, and questions to the client.
 */
export class HealthyServer implements Responder {
  readonly listeners = new Listeners();
  readonly pages: CompletionPages;
  /** Newest first. */
  readonly legacyRevisions: string[];
  readonly lists: Lists;
  readonly roundTrips: RoundTrips;
  /** Of the user's own server, in a run that has one. */
  introduction: Introduction | undefined;
  readonly #keys: IdempotencyKeys;
  readonly #tasks: TaskBoard | undefined;
  readonly #replies = new Rendezvous<Incoming>();

  constructor(private readonly parts: Parts) {
    const { setup, memory, store } = parts;
    this.pages = new CompletionPages(store.within("page"), this.listeners, parts.completionPath);
    this.lists = new Lists(setup, memory.toolChanges);
    this.roundTrips = new RoundTrips(parts.sealer, parts.runId, parts.asks);
    this.#keys = new IdempotencyKeys(store.within("key"), parts.sealer, parts.runId);
    // A result of the user's own server could not be made again, and none is ever stored.
    if (setup.tasks && !setup.upstream)
      this.#tasks = new TaskBoard(setup.tasks, store.within("tasks"), parts.sealer, parts.runId);
    this.legacyRevisions = setup.revisions
      .filter((revision) => eraOf(revision) === "legacy")
      .sort()
      .reverse();
  }

  get scenarioId(): string {
    return this.parts.scenarioId;
  }

  /** Numbers a call as it arrives. Any other request gets the number of the latest call. */
  number(incoming: Incoming): number {
    const { invocations } = this.parts.memory;
    const isCall = incoming.kind === "request" && incoming.method === "tools/call";
    const name = isCall && this.#serves(incoming) && this.lists.tool(incoming.name)?.name;
    if (!name) return Math.max(0, ...Object.values(invocations));
    if (!incoming.followUp) return this.#count(name);
    return this.roundTrips.unseal(incoming)?.invocation ?? this.#counter(name).count;
  }

  async answer(incoming: Incoming, call: CallContext): Promise<Answer> {
    // A request of an era that is not served goes to the other era's handler, which turns it away.
    const modern = this.#serves(incoming) === (incoming.era === "modern");
    if (!modern && incoming.httpMethod !== "POST") return notAllowed("POST");
    const answer = await (modern
      ? this.#answerModern(incoming, call)
      : this.#answerLegacy(incoming, call));
    const toolError = valueAt(answer.body, "/json/result/isError") === true;
    return toolError && this.#misfits(incoming) ? { ...answer, badArguments: true } : answer;
  }

  /** The pointers into a call's params that do not make it another call. */
  ignoredIn({ method, name }: Incoming): string[] {
    const tool = method === "tools/call" ? this.lists.tool(name) : undefined;
    return [tool?.idempotencyKey ?? [], tool?.ignoreArguments ?? []].flat();
  }

  /** The tool whose answer a request is given, if any: that of a call, or of a task. */
  toolOf({ method, name, params }: Incoming): ServedTool | undefined {
    return this.lists.tool(asksAfterTask(method) ? this.#tasks?.find(params.taskId)?.tool : name);
  }

  /** Says whether the list changes, or a client that is listening is told that it has. */
  changeTools(change: Change): boolean {
    const changed = this.lists.change(change);
    const heard = change.notify > 0 && this.listeners.listening > 0;
    const announce = () => this.listeners.announceChange("tools", change.notify);
    if (change.afterMs > 0) setTimeout(announce, change.afterMs);
    else announce();
    return changed || heard;
  }

  /** Waits for the POST that answers a request of ours. */
  awaitReply(
    { incoming, signal }: Listener,
    id: RequestId,
    timeoutMs: number,
  ): Promise<Incoming | undefined> {
    return this.#replies.wait(replyKey(incoming, id), timeoutMs, signal);
  }

  /** Whether a call's arguments break the schema of a tool that holds them to it. */
  #misfits({ name, params }: Incoming): boolean {
    return this.lists.tool(name)?.input?.safeParse(params.arguments ?? {}).success === false;
  }

  #serves({ era }: Incoming) {
    return this.parts.setup.revisions.some((revision) => eraOf(revision) === era);
  }

  /** A later leg matches no rule, so its question comes from its sealed state. */
  #askOf(incoming: Incoming, call: CallContext): Ask | undefined {
    const state = incoming.followUp ? this.roundTrips.unseal(incoming) : undefined;
    // The script's question came before that of the user's server.
    if (state?.waiting) return undefined;
    const stateless = incoming.followUp && !state ? this.parts.asks.find(isStateless) : undefined;
    return state?.ask ?? stateless ?? call.takeQuestion?.() ?? this.parts.setup.ask;
  }

  #count(toolName: string): number {
    const { key, count } = this.#counter(toolName);
    this.parts.memory.invocations[key] = count + 1;
    return count + 1;
  }

  /** Any name can be called in front of a user's server, so those past a bound share one counter. */
  #counter(toolName: string): { key: string; count: number } {
    const { memory, setup } = this.parts;
    const { invocations } = memory;
    const name = setup.upstream ? clip(toolName) : toolName;
    if (Object.hasOwn(invocations, name)) return { key: name, count: invocations[name] ?? 0 };
    const isFull = setup.upstream && Object.keys(invocations).length >= limits.upstreamNames;
    return isFull ? { key: "", count: invocations[""] ?? 0 } : { key: name, count: 0 };
  }

  async #answerModern(incoming: Incoming, call: CallContext): Promise<Answer> {
    const conversation = () =>
      modernConversation(call, this.#askOf(incoming, call), this.roundTrips);
    const sdkServer = buildServer(this.#sdkOptions(incoming, call, conversation));
    const answer = await askModern(sdkServer, incoming);
    if ("status" in answer) return answer;
    return this.listeners.subscribe(answer, { incoming, signal: call.stall() });
  }

  /** The answer is JSON, unless the tool asks a question first: then it becomes a stream. */
  #answerLegacy(incoming: Incoming, call: CallContext): Promise<Answer> {
    if (incoming.kind === "response" && incoming.id !== null) {
      const awaited = this.#replies.deliver(replyKey(incoming, incoming.id), incoming);
      if (awaited) call.report("answer");
      if (awaited && "error" in asObject(incoming.body)) call.report("refusal");
    }
    return new Promise((resolve, reject) => {
      let stream: Mailbox<StreamItem> | undefined;
      const conversation = () =>
        legacyConversation({
          session: call.session,
          mistake: call.mistake,
          expectReply: (id, timeoutMs) => {
            call.report("question");
            return this.awaitReply({ incoming, signal: call.stall() }, id, timeoutMs).then(
              (reply) => reply?.body,
            );
          },
          send(item) {
            if (!stream) {
              stream = new Mailbox();
              resolve(streamAnswer(stream.read(call.stall())));
            }
            stream.push(item);
          },
        });
      const sdkServer = buildServer(this.#sdkOptions(incoming, call, conversation));
      askLegacy(sdkServer, incoming).then(async (answer) => {
        if (!stream) return resolve(answer);
        for await (const item of itemsOf(answer)) stream.push(item);
        stream.close();
      }, reject);
    });
  }

  #sdkOptions(
    incoming: Incoming,
    call: CallContext,
    conversation: () => Conversation,
  ): ServerOptions {
    const { setup, scenarioId } = this.parts;
    // A script may invent a requestState with `edit`. Only one that a tool relies on is checked.
    const checksState =
      incoming.followUp && (this.parts.asks.length > 0 || this.lists.tool(incoming.name)?.use);
    const verifyState = () => {
      if (!this.roundTrips.unseal(incoming)) throw new Error("This run did not seal that state");
    };
    const board = this.#tasks;
    const tasks = board && deskFor({ board, call, conversation, scenarioId, setup }, this.lists);
    return {
      setup,
      tasks,
      lists: this.lists,
      introduction: this.introduction,
      legacyRevisions:
        incoming.connection && this.legacyRevisions.includes("2025-03-26")
          ? [...this.legacyRevisions, FIRST_REVISION]
          : this.legacyRevisions,
      messages: [incoming.body].flat(),
      values: call.values,
      markerOf: setup.markers ? (name) => toolMarker(this.parts.runId, name) : undefined,
      ...(checksState && { verifyState }),
      call: async (tool, args) => {
        const invocation =
          incoming.kind === "batch" ? this.#count(tool.name) : call.values.invocation;
        try {
          return await callTool({
            tool,
            args,
            scenarioId,
            setup,
            ask: this.#askOf(incoming, call),
            values: { ...call.values, invocation },
            session: call.session,
            conversation,
            completionPage: (awaitedMs) => this.pages.offer(call, awaitedMs),
            survey: () => ({
              reports: new Reports(this.parts.store),
              tools: this.lists.tools.filter(({ use }) => use !== "report").map(({ name }) => name),
              wasCalled: (name) => Object.hasOwn(this.parts.memory.invocations, name),
            }),
            keys: this.#keys,
            executed: () => call.executed(tool.name),
            beginTask: tasks?.begin,
          });
        } catch (error) {
          if (error instanceof InputNeeded) return error.result;
          throw error;
        }
      },
    };
  }
}

const replyKey = ({ connection, headers }: Incoming, id: RequestId) =>
  JSON.stringify([connection?.id ?? headers.get("mcp-session-id"), id]);
