import { setTimeout as sleep } from "node:timers/promises";
import { HEALTHY_TOOL } from "../../../core/healthy.ts";
import type { Call, Plan } from "../../../core/plan.ts";
import type { ModelStep } from "../../../findings/from/model.ts";
import { type Backoff, turnsOf } from "../../attempt/turns.ts";
import { Finder, namesIn, type Route } from "./finder.ts";
import { type Conversation, type Request, Speaker } from "./speaker.ts";

/** Agents often have a limit on turns, so a client that backs off is asked only three more times. */
const RETRY_MS = 32_000;

type Place = Pick<ModelStep, "do" | "turn" | "startedAt">;

/** Plays the model's part in one plan, and notes what the agent tells it. */
export class Player extends Speaker {
  readonly #plan: Plan;
  readonly #backoff: Backoff;
  readonly #server: string | undefined;
  readonly #routes = new Map<string, Route>();

  constructor(plan: Plan, backoff: Backoff, server?: string) {
    super();
    this.#plan = plan;
    this.#backoff = backoff;
    this.#server = server;
  }

  get hasTools(): boolean {
    return this.steps.some(({ names }) => names);
  }

  protected async *converse(first: Request): Conversation<void> {
    const calls = this.#plan.steps.flatMap((step) => (step.do === "call" ? step.calls : []));
    const tools = new Set(calls.map(({ tool }) => tool));
    let latest: Request | undefined = first;
    // An earlier request that lacked the tool was a side request, since this one has come.
    this.steps.length = 0;
    this.#routes.clear();

    // The model cannot tell a failure in every API, so it makes the pauses for one too.
    for await (const turn of turnsOf(this.#plan, this.#backoff, RETRY_MS)) {
      const { step } = turn;
      const place: Place = { do: step.do, turn: turn.number, startedAt: Date.now() };
      if (step.do === "pause") {
        await sleep(step.ms, undefined, { ref: false });
        this.steps.push({ ...place, durationMs: Date.now() - place.startedAt });
      } else if (step.do === "call") latest = yield* this.#call(place, step.calls);
      else if (step.do === "list") {
        latest = yield* this.#list(place, tools, latest);
        turn.succeeded = true;
      }
      if (!latest) return;
    }
    this.finished = true;
  }

  /** Gives the agent's latest request, unless a tool of the plan is missing. */
  async *#list(
    place: Place,
    tools: Set<string>,
    request: Request,
  ): Conversation<Request | undefined> {
    let latest = request;
    for (const tool of tools) {
      const isHealthy = tool === HEALTHY_TOOL.name;
      const finder = new Finder(tool, this.#server && (isHealthy ? "healthy" : this.#server));
      let route = this.#routes.has(tool) && this.hidden ? undefined : finder.declared(latest.turn);
      const search = route ? undefined : finder.search(latest.turn, namesIn(latest.body), tool);
      if (search) {
        latest = yield [search];
        route = finder.found(latest.turn, namesIn(latest.body));
      }
      if (route) this.#routes.set(tool, route);
      else if (!this.#routes.has(tool))
        return void this.steps.push({ ...place, durationMs: 0, missing: tool });
    }
    const routes = [...this.#routes.values()];
    this.hidden ||= routes.some((route) => route.hidden);
    const names = [...new Set(routes.flatMap((route) => route.names))];
    this.steps.push({ ...place, durationMs: 0, names });
    return latest;
  }

  async *#call(place: Place, calls: Call[]): Conversation<Request> {
    const open = calls.map((call): ModelStep => ({ ...place, call }));
    this.steps.push(...open);
    const moves = calls.flatMap((call) => this.#routes.get(call.tool)?.call(call.arguments) ?? []);
    const request = yield moves;
    for (const [index, step] of open.entries()) {
      const { flagged, parts: told } = request.answers[index] ?? {};
      Object.assign(step, { durationMs: Date.now() - step.startedAt, flagged, told });
      if (moves[index]?.tool.kind === "script") step.scripted = true;
    }
    return request;
  }
}
