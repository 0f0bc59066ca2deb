import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { isObject, tryParse } from "../../../core/json.ts";
import { byteSize, limits } from "../../../core/limits.ts";
import { parseAsWritten } from "../../../core/numbers.ts";
import type { Plan } from "../../../core/plan.ts";
import type { Heard } from "../../../findings/from/model.ts";
import type { Backoff } from "../../attempt/turns.ts";
import { describeError } from "../../errors.ts";
import type { ModelApi, Reply, ServerEvent } from "./api.ts";
import { chat } from "./apis/chat.ts";
import { gemini } from "./apis/gemini.ts";
import { messages } from "./apis/messages.ts";
import { responses } from "./apis/responses.ts";
import { OfferLog } from "./offer-log.ts";
import { Player } from "./player.ts";
import type { Request, Speaker } from "./speaker.ts";

const APIS = [chat, responses, messages, gemini];
const ROUTES = "/v1/chat/completions, /v1/responses, /v1/messages or Gemini's :generateContent";
const TOKEN_COUNT = /(\/count_tokens|\/input_tokens|:countTokens)$/;
/** Room for the largest response, several times over in a conversation. */
const MAX_REQUEST_BYTES = 4 * limits.exchangeBytes;
/** How much of the text around a secret is kept, on each side. */
const CONTEXT_CHARACTERS = 70;

const DECODERS: Record<string, () => Transform> = {
  gzip: createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

export interface ModelOptions extends Backoff {
  plan: Plan;
  /** Takes the run's secrets out of a text. */
  hide(text: string): string;
  /** The name that the agent knows the server by, if we gave it. */
  server?: string;
  /** Speaks for the model, in place of the plan. */
  speaker?: Speaker | undefined;
  /** Called as the plan moves on. A request that is no part of it is not told. */
  onProgress?(state: "thinking" | "waiting" | "finished"): void;
}

export interface StandInModel {
  /** Its origin. */
  url: string;
  /** What it has been told so far, with no secret in it. */
  heard(): Heard;
  stop(): Promise<void>;
}

/** Starts a model on loopback that follows one plan. It takes any key, and keeps none. */
export async function startModel(options: ModelOptions): Promise<StandInModel> {
  const model = new Model(options);
  const server = createServer((request, response) => {
    model.serve(request, response).catch((error) => refuse(response, 500, describeError(error)));
  });
  // An agent that reuses a connection just as it is closed for idleness would fail for our sake.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${Object(server.address()).port}`,
    heard: () => model.heard(),
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

class Model {
  readonly #options: ModelOptions;
  readonly #speaker: Speaker;
  #asked: Pick<Heard, "api" | "model"> = {};
  readonly #offered = new OfferLog();
  #leak: string | undefined;
  #refused: string | undefined;
  #last: { body: string; reply: Promise<Reply> } | undefined;

  constructor(options: ModelOptions) {
    this.#options = options;
    this.#speaker = options.speaker ?? new Player(options.plan, options, options.server);
  }

  heard(): Heard {
    const { steps, finished, hidden } = this.#speaker;
    const about = { ...this.#asked, leak: this.#leak, refused: this.#refused };
    const refusals = this.#offered.refusals(steps);
    return { ...about, refusals, steps: structuredClone(steps), finished, hidden };
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = (request.url ?? "").split("?");
    const whole = await readUpToLimit(request);
    if (whole === undefined) {
      this.#refused = `a request of more than ${byteSize(MAX_REQUEST_BYTES)}`;
      return refuse(response, 413, `The stand-in model does not take ${this.#refused}.`);
    }
    const sent = this.#withoutSecrets(whole);
    if (TOKEN_COUNT.test(path)) return send(response, 200, { input_tokens: 1, totalTokens: 1 });
    const api = APIS.find((each) => each.path.test(path));
    const body = tryParse(sent, parseAsWritten);
    if (!api || !isObject(body)) {
      this.#refused = this.#options.hide(`${request.method} ${path}`);
      const message = `The stand-in model takes a POST of plain JSON to ${ROUTES}.`;
      return refuse(response, api ? 400 : 404, message);
    }

    const turn = api.read(body, path);
    this.#offered.note(api.id, turn.tools);
    if (!this.#speaker.hasTools) this.#noteAsked(api, turn.model);
    // A request that is sent again never got its reply, and must not move the plan on.
    if (this.#last?.body !== sent) {
      this.#last = { body: sent, reply: this.#reply({ api: api.id, turn, body }) };
    }
    const reply = await this.#last.reply;
    if (turn.streamed) stream(response, api.events(reply, turn));
    else send(response, 200, api.whole(reply, turn));
  }

  async #reply(request: Request): Promise<Reply> {
    const { onProgress } = this.#options;
    const hadFinished = this.#speaker.finished;
    const reply = await this.#speaker.reply(request, () => onProgress?.("thinking"));
    if (reply.calls.length > 0) onProgress?.("waiting");
    else if (this.#speaker.finished && !hadFinished) onProgress?.("finished");
    return reply;
  }

  #noteAsked({ name, flagsErrors, carriesImages }: ModelApi, model: string) {
    this.#asked = { api: { name, flagsErrors, carriesImages }, model };
  }

  #withoutSecrets(sent: string): string {
    const hidden = this.#options.hide(sent);
    if (hidden === sent) return sent;
    let at = 0;
    while (hidden[at] === sent[at]) at++;
    const wordStart = hidden.lastIndexOf(" ", at - CONTEXT_CHARACTERS) + 1;
    const start = Math.max(hidden.lastIndexOf('"', at) + 1, wordStart, at - 2 * CONTEXT_CHARACTERS);
    this.#leak ??= hidden.slice(start, at + CONTEXT_CHARACTERS).split(/\\?"/)[0];
    return hidden;
  }
}

/** The rest of a larger one is dropped as it comes, since a client that is still sending may miss a refusal. */
async function readUpToLimit(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const decode = DECODERS[request.headers["content-encoding"] ?? ""];
  for await (const chunk of decode ? pipeline(request, decode(), () => {}) : request) {
    bytes += chunk.length;
    if (bytes <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return bytes <= MAX_REQUEST_BYTES ? Buffer.concat(chunks).toString() : undefined;
}

function send(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** The clients of all four APIs read `error.message`. */
const refuse = (response: ServerResponse, code: number, message: string) =>
  send(response, code, { type: "error", error: { type: "invalid_request_error", code, message } });

function stream(response: ServerResponse, events: ServerEvent[]) {
  const frames = events.map(({ event, data }) => {
    const line = `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
    return event ? `event: ${event}\n${line}` : line;
  });
  response.writeHead(200, { "content-type": "text/event-stream" }).end(frames.join(""));
}
