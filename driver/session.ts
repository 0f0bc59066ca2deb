import { setTimeout as sleep } from "node:timers/promises";
import {
  type DrivenClient,
  type MakeClient,
  OPTIONAL_MEMBERS,
  REQUIRED_MEMBERS,
} from "./client.ts";
import type { Answer, Order } from "./protocol.ts";
import type { Questions } from "./questions.ts";
import { describeError, isObject, plain } from "./text.ts";

/** Time enough for the sockets of a closed client to go. */
const REST_MS = 100;
const POLL_MS = 10;

type Reply = Omit<Answer, "misfire" | "id">;

/** Carries out commands on one client after another. */
export class Session {
  readonly #makeClient: MakeClient;
  readonly #questions: Questions;
  #client: DrivenClient | undefined;
  /** A URL of the user's own choice, such as a gateway's, which stands in for the run's. */
  #ownUrl: string | false | undefined;

  constructor(makeClient: MakeClient, questions: Questions) {
    this.#questions = questions;
    this.#makeClient = makeClient;
  }

  async answer(order: Order): Promise<Reply> {
    try {
      const result = await this.#carryOut(order);
      const isError = isObject(result) && Boolean(result.isError);
      return { result: plain(result), ...(isError && { isError }) };
    } catch (error) {
      const message = error instanceof Error ? error.message : undefined;
      return { error: describeError(error), message };
    }
  }

  async #carryOut(order: Order): Promise<unknown> {
    const client = this.#client;
    switch (order.do) {
      case "open":
        return this.#open(order);
      case "connect":
      case "close":
        return void (await client?.[order.do]());
      case "call":
        return client?.call(order.tool, order.arguments);
      case "list":
      case "listResources":
      case "listPrompts":
        // The name may be a getter, which a copy leaves out.
        return Array.from((await client?.[order.do]?.()) ?? [], (it) => ({ ...it, name: it.name }));
      case "readResource":
        return client?.readResource?.(order.uri);
      case "getPrompt":
        return client?.getPrompt?.(order.name, order.arguments);
      case "instructions":
      case "passed":
      case "signIn":
        return client?.[order.do]?.();
      case "reset":
        this.#client = undefined;
        return !this.#ownUrl && comesToRest(REST_MS);
      case "ping":
        return undefined;
    }
  }

  async #open({
    url,
    healthyUrl,
    timeoutMs,
    oauth = false,
    clientId,
    clientMetadataUrl,
  }: Order & { do: "open" }) {
    const given = [process.argv[2], process.env.MCP_URL].find((it) => /^https?:/i.test(it ?? ""));
    this.#ownUrl ??= given !== undefined && given !== url && given;
    const command = process.env.MCP_COMMAND;
    const client = await this.#makeClient({
      url: this.#ownUrl || url,
      command,
      healthyUrl,
      timeoutMs,
      oauth,
      clientId,
      clientMetadataUrl,
      fillForm: (form) => this.#questions.ask({ form }),
      browse: (page) => this.#questions.ask({ browse: String(page) }),
    });
    const missing = REQUIRED_MEMBERS.filter((name) => typeof client?.[name] !== "function");
    if (missing.length > 0)
      throw new Error(
        `The function given to drive() must return an object with ${missing.join(", ")}.`,
      );
    this.#client = client;
    return { can: OPTIONAL_MEMBERS.filter((name) => client[name]) };
  }
}

/** Whether the client has left no request or timer behind, within `ms`. */
export async function comesToRest(ms: number): Promise<boolean> {
  for (let waited = 0; waited < ms; waited += POLL_MS) {
    // Node raises an unhandled rejection only once this turn of its loop is over.
    await sleep(waited && POLL_MS);
    if (process.getActiveResourcesInfo().every((kind) => kind === "PipeWrap")) return true;
  }
  return false;
}
