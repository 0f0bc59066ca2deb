import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Plan } from "../../../driver/plan.ts";
import type { ModelStep } from "../../../findings/agent/types.ts";
import type { Reply, ToolAnswer, ToolCall, Turn } from "./api.ts";
import { Finder, type Move, namesIn, type Route } from "./finder.ts";

export interface Request {
  turn: Turn;
  body: unknown;
}

/** The plan, as a conversation: it yields the calls to make, and is given the request that answers them. */
type Conversation<Result> = AsyncGenerator<Move[], Result, Request & { answers: ToolAnswer[] }>;

const newId = () => randomUUID().replaceAll("-", "").slice(0, 24);

/** Plays the model's part in one plan, and notes what the agent tells it. */
export class Player {
  readonly steps: ModelStep[] = [];
  /** Whether the plan was followed to its end. */
  finished = false;
  /** Whether the names of the tools had to be searched for. */
  hidden = false;
  readonly #plan: Plan;
  readonly #server: string | undefined;
  #conversation: Conversation<void> | undefined;
  #awaited: ToolCall[] = [];

  constructor(plan: Plan, server?: string) {
    this.#plan = plan;
    this.#server = server;
  }

  /** Whether a call of the model's has yet to be answered. */
  get waiting(): boolean {
    return this.#awaited.length > 0;
  }

  /** A request that is no part of the plan, such as for a title, gets a plain text. */
  async reply(request: Request): Promise<Reply> {
    const answers = this.#answersIn(request.turn);
    const begins = !this.#conversation && !this.finished;
    if (begins) this.#conversation = this.#follow(request);
    if (!this.#conversation || !(begins || answers))
      return { id: newId(), calls: [], text: "Done." };

    this.#awaited = [];
    const { value } = await this.#conversation.next({ ...request, answers: answers ?? [] });
    if (!value) {
      this.#conversation = undefined;
      return { id: newId(), calls: [], text: "Done." };
    }
    this.#awaited = value.map((move) => ({ ...move, id: `call_${newId()}` }));
    return { id: newId(), calls: this.#awaited };
  }

  /** In the order of the calls. An agent may leave an id out, or put a prefix on it. */
  #answersIn({ answers }: Turn): ToolAnswer[] | undefined {
    const own = this.#awaited.flatMap(
      ({ id }, index) =>
        answers.find((answer, at) => answer.id?.includes(id) ?? at === index) ?? [],
    );
    return this.waiting && own.length === this.#awaited.length ? own : undefined;
  }

  async *#follow(first: Request): Conversation<void> {
    const { steps } = this.#plan;
    const tools = steps.flatMap((step) => (step.do === "call" ? step.calls : []));
    const routes = new Map<string, Route>();
    let latest = first;
    // An earlier request that lacked the tool was a side request, since this one has come.
    this.steps.length = 0;

    for (const [index, step] of steps.entries()) {
      const place = { step: index, startedAt: Date.now() };
      if (step.do === "pause") {
        // The model cannot tell a failure in every API, so it makes the pauses for one too.
        await sleep(step.ms);
        this.steps.push({ ...place, durationMs: Date.now() - place.startedAt });
      } else if (step.do === "list") {
        for (const tool of new Set(tools.map((call) => call.tool))) {
          const [route, request] = yield* this.#find(tool, latest, routes.has(tool));
          latest = request;
          if (route) routes.set(tool, route);
          else if (!routes.has(tool)) {
            this.steps.push({ ...place, durationMs: 0, missing: tool });
            return;
          }
        }
        const names = new Set([...routes.values()].flatMap((route) => route.names));
        this.hidden ||= [...routes.values()].some((route) => route.hidden);
        this.steps.push({ ...place, durationMs: 0, names: [...names] });
      } else if (step.do === "call") {
        const open = step.calls.map((_, call): ModelStep => ({ ...place, call }));
        this.steps.push(...open);
        const request = yield step.calls.flatMap(
          (call) => routes.get(call.tool)?.call(call.arguments) ?? [],
        );
        latest = request;
        for (const [call, { flagged, parts }] of request.answers.entries()) {
          const told = [...parts, ...request.turn.aside];
          Object.assign(open[call] ?? {}, {
            durationMs: Date.now() - place.startedAt,
            flagged,
            told,
          });
        }
      }
    }
    this.finished = true;
  }

  /** Gives the route, and the agent's latest request. */
  async *#find(
    tool: string,
    request: Request,
    again: boolean,
  ): Conversation<[Route | undefined, Request]> {
    const finder = new Finder(tool, this.#server);
    const declared = !(again && this.hidden) && finder.declared(request.turn);
    if (declared) return [declared, request];
    const search = finder.search(request.turn, namesIn(request.body), tool);
    if (!search) return [undefined, request];
    const answered = yield [search];
    return [finder.found(answered.turn, namesIn(answered.body)), answered];
  }
}
