import { setTimeout as sleep } from "node:timers/promises";
import { HEALTHY_TOOL, isHealthyCall } from "../../../core/healthy.ts";
import { type Call, METHODS, type Plan, type PlanStep } from "../../../core/plan.ts";
import { REQUIRED_MEMBERS } from "../../../driver/client.ts";
import type { Order } from "../../../driver/protocol.ts";
import { toolsIn } from "../../../findings/from/driver.ts";
import type { Action } from "../../../findings/from/steps.ts";
import { namesFor } from "../../../findings/tools.ts";
import type { Job } from "../launcher.ts";
import { turnsOf } from "../turns.ts";
import type { DriverProcess } from "./process.ts";

const MAX_SIGN_INS = 3;
const RETRY_MS = 4000;

/** `message` is that of the error alone, with no fields or causes. */
export type Taken = Action & { message?: string | undefined };
type Ending = Pick<Taken, "outcome" | "result" | "error" | "message">;

/** Gives what `work` gives, or `late` once `ms` have passed. */
export async function within<T, Late>(ms: number, work: Promise<T>, late: Late): Promise<T | Late> {
  const timer = new AbortController();
  return Promise.race([work, sleep(ms, late, { signal: timer.signal })]).finally(() =>
    timer.abort(),
  );
}

/** A step's command. A transcript notes a resource's URI and a prompt's name as it does a tool's. */
function orderOf(step: Exclude<PlanStep, { do: "call" | "pause" }>): [Order, Call?] {
  if (step.do === "readResource")
    return [
      { do: step.do, uri: step.uri },
      { tool: step.uri, arguments: {} },
    ];
  if (step.do !== "getPrompt") return [{ do: step.do }];
  const { name, arguments: args } = step;
  return [
    { do: step.do, name, arguments: args },
    { tool: name, arguments: args },
  ];
}

/** Takes a driver's client through a plan, and notes how each step ends. */
export class Follower {
  readonly actions: Taken[] = [];
  /** The optional commands that the driver answers. */
  readonly can: Set<string>;
  readonly #driver: DriverProcess;
  readonly #plan: Plan;
  readonly #job: Job;

  constructor(driver: DriverProcess, can: string[], plan: Plan, job: Job) {
    this.#driver = driver;
    this.can = new Set(can);
    this.#plan = plan;
    this.#job = job;
  }

  /** `startMs` is how long the making of a client may take. `onTurn` is called as each turn ends. */
  async follow(startMs: number, onTurn: () => void): Promise<void> {
    const { url, serverCommand: command, healthyUrl, oauth } = this.#job;
    const { timeoutMs, clientId, clientMetadataUrl } = this.#plan;
    const order = {
      do: "open",
      url,
      command,
      healthyUrl,
      oauth,
      timeoutMs,
      clientId,
      clientMetadataUrl,
    } as const;
    const opened = await this.#timed({ do: "connect", turn: 0 }, this.#ask(order), startMs);
    // A driver may connect as it makes its client, so a failure there is one of connecting.
    if (opened.outcome !== "success") return this.#keep([opened]);
    for (const name of [Object(opened.result).can ?? []].flat()) this.can.add(name);

    for await (const turn of turnsOf(this.#plan, this.#job, RETRY_MS)) {
      if (this.#driver.ending) return;
      const taken = await Promise.all(this.#start(turn.step, turn.number));
      turn.succeeded = taken.every(({ outcome }) => outcome === "success");
      this.#keep(taken);
      onTurn();
    }
  }

  /** A step that was cut off from here says nothing of the client. */
  #keep(taken: Taken[]) {
    const wasKilled = this.#driver.ending?.exit === null;
    this.actions.push(...taken.filter(({ outcome }) => outcome !== "crash" || !wasKilled));
  }

  #start(step: PlanStep, turn: number): Promise<Taken>[] {
    const place = { do: step.do, turn };
    if (step.do === "pause") {
      const died = this.#driver.ended.then(() => this.#death());
      return [this.#timed(place, died, step.ms, { outcome: "success" })];
    }
    const { patienceMs } = this.#plan;
    if (step.do === "call")
      return step.calls.map((call) =>
        this.#timed({ ...place, call }, this.#askWithSignIn(this.#callOrder(call)), patienceMs),
      );
    const [order, call] = orderOf(step);
    const isAbsent = !REQUIRED_MEMBERS.some((it) => it === step.do) && !this.can.has(step.do);
    const ending = isAbsent
      ? Promise.resolve<Ending>({ outcome: "unsupported" })
      : this.#askWithSignIn(order);
    return [this.#timed({ ...place, call }, ending, patienceMs)];
  }

  /** Where there may be several servers, a tool is called by the name that the last list gave it. */
  #callOrder(call: Call): Order {
    const isHealthy = isHealthyCall(call);
    if (!isHealthy && !this.#job.throughGateway) return { do: "call", ...call };
    const list = this.actions.findLast((it) => it.do === "list" && it.outcome === "success");
    const wanted = isHealthy ? HEALTHY_TOOL : { name: call.tool };
    const [tool = call.tool] = namesFor(toolsIn(list?.result ?? []), wanted);
    return { do: "call", ...call, tool };
  }

  async #timed(
    place: Pick<Action, "do" | "turn" | "call">,
    work: Promise<Ending>,
    ms: number,
    late: Ending = { outcome: "hang", error: `Nothing after ${ms} ms` },
  ): Promise<Taken> {
    const startedAt = Date.now();
    const ending = await within(ms, work, late);
    return { ...place, ...ending, startedAt, durationMs: Date.now() - startedAt };
  }

  async #askWithSignIn(order: Order): Promise<Ending> {
    const { length: turnsBefore } = this.actions;
    for (let signIns = 0; ; signIns++) {
      const ending = await this.#ask(order);
      const isOver = this.actions.length > turnsBefore || signIns === MAX_SIGN_INS;
      if (ending.outcome !== "error" || isOver || !this.can.has("signIn")) return ending;
      const signIn = await this.#ask({ do: "signIn" });
      if (signIn.outcome !== "success") return signIn;
      if (!signIn.result) return ending;
    }
  }

  async #ask(order: Order): Promise<Ending> {
    const answer = await this.#driver.ask(order);
    if (!answer) return this.#death();
    const { result, isError, error, message = error } = answer;
    if (error !== undefined) return { outcome: "error", error, message };
    const own = Object(result);
    const failed =
      order.do in METHODS && (isError || own.isError === true || own.status === "error");
    return { outcome: failed ? "tool_error" : "success", result };
  }

  #death(): Ending {
    const { uncaught, complaint } = this.#driver.ending ?? {};
    const error = uncaught ?? complaint;
    return { outcome: "crash", error, message: error?.split("\n")[0] };
  }
}
