import { AsyncLocalStorage } from "node:async_hooks";
import {
  type Client,
  ProtocolError,
  type RequestOptions,
  SdkHttpError,
  type Transport,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import { asObject, isObject, type JsonObject } from "../../core/json.ts";
import type { Ending, Introduction, News } from "../../core/upstream-messages.ts";
import { describeError } from "../errors.ts";
import { KnownSecrets } from "../secrets/known.ts";
import { Connection, NotConnected } from "../servers/connection.ts";
import { collectCredentials, nameOf, type ServerTarget } from "../servers/target.ts";
import type { ForwardedCall } from "./forwarded-call.ts";
import { hearChanges, listenForChanges } from "./news.ts";
import { completeRoundTrips } from "./round-trips.ts";
import { asThrown, pack, packIncoming, refusalIn, unpack, unpackOutgoing } from "./verbatim.ts";

const QUESTIONS = ["elicitation/create", "sampling/createMessage", "roots/list"];
/** Any client may turn up, so the server is told that all can be asked. */
const CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
/** Misfire's own credentials are no business of the server's. */
const WITHHELD = { MISFIRE_TOKEN: undefined, MISFIRE_HOST: undefined };
const ANY_PARAMS = z.looseObject({}).optional();
/** A forwarded call has a clock of its own. */
const NO_TIMEOUT = 2 ** 31 - 1;

const MISSED_QUESTION =
  "asked a question while calls of several runs were open, and on stdio a legacy question does not say which call it is for. Run one at a time, as with --concurrency 1.";

/** The one connection to a user's server that all runs share. It is opened again when it is lost. */
export class UserServer {
  readonly name: string;
  readonly #target: ServerTarget;
  /** An error goes to the client under test and into the record, and neither may have these. */
  readonly #credentials = new KnownSecrets();
  readonly #timeoutMs: number;
  readonly #tell: (news: News) => void;
  /** A question that comes on a request's own stream finds its call here. */
  readonly #context = new AsyncLocalStorage<ForwardedCall | undefined>();
  /** Each with the connection that it went out on. */
  readonly #open = new Map<ForwardedCall, Connection>();
  #connection: Promise<Connection> | undefined;
  #tools: JsonObject[] = [];
  #closed = false;

  constructor(target: ServerTarget, timeoutMs: number, tell: (news: News) => void) {
    // A credential that is missing or unfit is told at once.
    collectCredentials(target, (values, origin) => this.#credentials.add(values, origin));
    this.name = nameOf(target);
    this.#target = "url" in target ? target : { ...target, env: { ...WITHHELD, ...target.env } };
    this.#timeoutMs = timeoutMs;
    this.#tell = tell;
  }

  async carryOut(forwarded: ForwardedCall, mayReconnect = true): Promise<Ending> {
    const opening = this.#connect();
    let connection: Connection;
    try {
      connection = await opening;
    } catch (error) {
      const what = "command" in this.#target ? "did not start" : "cannot be reached";
      const timedOut = error instanceof NotConnected && error.timedOut;
      return this.#failure(
        forwarded,
        `${what}. ${describeError(error).replace(/\.$/, "")}.`,
        timedOut,
      );
    }
    try {
      forwarded.signal.throwIfAborted();
      forwarded.reached = true;
      forwarded.restartClock();
      this.#open.set(forwarded, connection);
      const result = await this.#context.run(forwarded, () => this.#do(forwarded, connection));
      return forwarded.missedQuestion
        ? this.#failure(forwarded, MISSED_QUESTION)
        : { is: "result", result };
    } catch (error) {
      if (forwarded.missedQuestion) return this.#failure(forwarded, MISSED_QUESTION);
      if (error instanceof ProtocolError) {
        const { code, message, data } = error;
        const refused = refusalIn(data);
        if (refused) return this.#failure(forwarded, `sent ${refused}, which cannot be passed on.`);
        const sent = unpack(data) ?? { code, data };
        return { is: "error", error: { ...sent, message: this.#credentials.hide(message) } };
      }
      if (forwarded.timedOut) {
        const silence = `gave no answer in ${this.#timeoutMs / 1000} s. If it needs longer, raise --upstream-timeout, or --timeout in a preview.`;
        return this.#failure(forwarded, silence, true);
      }
      if (wasTurnedAway(error)) {
        forwarded.reached = false;
        this.#drop(opening);
        // It may have been restarted, and have forgotten its session.
        if (mayReconnect) return await this.carryOut(forwarded, false);
      }
      return this.#failure(forwarded, `failed. ${connection.explain(error)}.`);
    } finally {
      this.#open.delete(forwarded);
      if (this.#connection !== opening) this.#closeIfIdle(connection);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#connection?.then((connection) => connection.close()).catch(() => {});
  }

  #failure({ reached }: ForwardedCall, what: string, timedOut = false): Ending {
    const message = this.#credentials.hide(`The server ${this.name} ${what}`);
    return { is: "failure", message, timedOut, reached };
  }

  async #do(forwarded: ForwardedCall, connection: Connection): Promise<unknown> {
    const { task, signal } = forwarded;
    const options: RequestOptions = { signal, timeout: NO_TIMEOUT };
    if (task.do === "introduce") return this.#introduce(connection);
    if (task.do === "list") {
      const listing = await connection.listing(task.facet, (method, params) =>
        connection.request(method, params, options).then(unpacked),
      );
      if (task.facet === "tools") this.#tools = listing.items;
      return listing;
    }
    const { method, params } = task;
    if (method === "resources/templates/list" && !connection.advertises("resources")) return {};
    const tool =
      method === "tools/call" ? this.#tools.find(({ name }) => name === params.name) : undefined;
    const onprogress = ({ _meta }: JsonObject) => forwarded.progress(unpacked(_meta));
    // The client copies some arguments into headers, and for that it needs plain numbers.
    const args = isObject(params.arguments) && { arguments: pack(params.arguments) };
    const send = (more: JsonObject) =>
      connection
        .request(method, { ...params, ...args, ...more }, { ...options, onprogress }, tool)
        .then(unpacked);
    return connection.isModern ? completeRoundTrips(forwarded, send) : send({});
  }

  #introduce({ client }: Connection): Introduction {
    return {
      name: this.name,
      serverInfo: client.getServerVersion() ?? { name: "upstream", version: "" },
      instructions: client.getInstructions(),
      completes: client.getServerCapabilities()?.completions !== undefined,
    };
  }

  #connect(): Promise<Connection> {
    if (this.#closed) return Promise.reject(new Error("Misfire is stopping"));
    if (this.#connection) return this.#connection;
    // What the connection hears later belongs to no call.
    const opening = this.#context.run(undefined, () => this.#handshake());
    this.#connection = opening;
    opening.then(
      ({ client }) => {
        client.onclose = () => this.#drop(opening);
      },
      () => this.#drop(opening),
    );
    return opening;
  }

  async #handshake(): Promise<Connection> {
    // The handshake is the client's own business, so it reads those answers as they are.
    let isOpen = false;
    const connection = await Connection.open(this.#target, {
      timeoutMs: this.#timeoutMs,
      capabilities: CAPABILITIES,
      prepare: (client) => this.#prepare(client),
      rewrite: (text) => (isOpen ? packIncoming(text) : text),
    });
    isOpen = true;
    const transport: Transport = connection.transport;
    const send = transport.send.bind(transport);
    transport.send = (message, options) => send(unpackOutgoing(message), options);
    await listenForChanges(connection);
    return connection;
  }

  #prepare(client: Client) {
    hearChanges(client, (facet) => this.#tell({ is: "changed", facet }));
    for (const method of QUESTIONS) {
      client.setRequestHandler(method, { params: ANY_PARAMS }, async (params) => {
        const reply = await this.#asker().ask(method, unpacked(params));
        if ("result" in reply) return pack(reply.result);
        throw asThrown(reply.error);
      });
    }
  }

  /** On stdio a legacy question does not say which request it is for. It is never put to another run. */
  #asker(): ForwardedCall {
    const own = this.#context.getStore();
    if (own?.task.do === "forward" && this.#open.has(own)) return own;
    const byRun = Map.groupBy(
      [...this.#open.keys()].filter(({ task }) => task.do === "forward"),
      ({ task }) => task.do === "forward" && task.runId,
    );
    const [forwardedCalls = [], ...others] = byRun.values();
    const forwarded = forwardedCalls.findLast(({ asking }) => !asking) ?? forwardedCalls.at(-1);
    if (forwarded && others.length === 0) return forwarded;
    for (const each of [forwardedCalls, ...others].flat()) each.missedQuestion ||= !each.asking;
    const why = forwarded
      ? "cannot tell which client to ask"
      : "can ask a client only during its request";
    throw new ProtocolError(-32603, `Misfire ${why}.`);
  }

  #drop(opening: Promise<Connection>) {
    if (this.#connection !== opening) return;
    this.#connection = undefined;
    this.#tell({ is: "gone" });
    opening.then((connection) => this.#closeIfIdle(connection)).catch(() => {});
  }

  /** A connection that is out of use still owes the requests that are on it their answers. */
  #closeIfIdle(connection: Connection) {
    if (![...this.#open.values()].includes(connection)) connection.client.close().catch(() => {});
  }
}

const unpacked = (value: unknown): JsonObject => unpack(value) ?? asObject(value);

/** Its request cannot have been carried out. */
function wasTurnedAway(error: unknown): boolean {
  if (error instanceof SdkHttpError) return [400, 401, 403, 404].includes(error.status);
  return /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)\b/.test(describeError(error));
}
