import { setTimeout as sleep } from "node:timers/promises";
import type { DrivenClient } from "./client.ts";
import type { Plan, Step, StepReport } from "./plan.ts";
import { describeError, isObject } from "./text.ts";

const MAX_SIGN_INS = 3;
const LONG_STALL_MS = 500;

type Place = Pick<StepReport, "step" | "call">;
type Ending = Pick<Ended, "outcome" | "names" | "result" | "error" | "message">;

/** `message` is that of the error alone, with no fields or causes. It is for the last line. */
export type Ended = StepReport & { message?: string };

const explain = (error: unknown) => ({
  error: describeError(error),
  message: error instanceof Error ? error.message : undefined,
});

/** Takes a client through a plan, and reports each step as it ends. */
export class Follower {
  readonly #client: DrivenClient;
  readonly #plan: Plan;
  readonly #report: (report: Ended) => void;
  /** How to end each action that is under way. */
  readonly #open = new Set<(ending: Ending) => void>();
  #crashed = false;

  constructor(client: DrivenClient, plan: Plan, report: (report: Ended) => void) {
    this.#client = client;
    this.#plan = plan;
    this.#report = report;
  }

  async follow(): Promise<void> {
    let failed = false;
    let closing = false;
    for (const [index, step] of this.#plan.steps.entries()) {
      if (this.#crashed) return;
      if (closing && step.do !== "close") continue;
      if (step.do === "pause" && step.ifFailed && !failed) continue;
      const endings = await Promise.all(this.#start(step, index));
      if (step.do === "pause") continue;
      failed = endings.some(({ outcome }) => outcome !== "success");
      closing = failed && (step.do === "connect" || ("orClose" in step && step.orClose === true));
    }
  }

  /** Ends the plan. The steps that are under way take the blame. */
  crash(error: unknown): void {
    this.#crashed = true;
    for (const end of this.#open) end({ outcome: "crash", ...explain(error) });
  }

  #start(step: Step, index: number): Promise<Ending>[] {
    const client = this.#client;
    const place = { step: index };
    switch (step.do) {
      case "pause":
        return [this.#watch(place, () => sleep(step.ms, { outcome: "success" }))];
      case "call":
        return step.calls.map(({ tool, arguments: args }, call) =>
          this.#attempt({ ...place, call }, async () => {
            const result = await client.call(tool, args);
            return {
              outcome: isObject(result) && result.isError ? "tool_error" : "success",
              result,
            };
          }),
        );
      case "connect":
      case "close":
        return [
          this.#attempt(place, async () => {
            await client[step.do]?.();
            return { outcome: "success" };
          }),
        ];
      default: {
        // A step from a later version of Misfire comes here too, and finds no member.
        const list = client[step.do]?.bind(client);
        return [
          this.#attempt(place, async () => {
            if (!list) return { outcome: "unsupported" };
            const items = Array.from(await list());
            const { schemaOf } = step;
            const result = schemaOf && items.find(({ name }) => name.includes(schemaOf));
            return { outcome: "success", names: items.map(({ name }) => name), result };
          }),
        ];
      }
    }
  }

  /** One action of the client's, which may need a sign-in, and may never end. */
  #attempt(place: Place, action: () => Promise<Ending>): Promise<Ending> {
    const { patienceMs } = this.#plan;
    const hang: Ending = { outcome: "hang", error: `Nothing after ${patienceMs} ms` };
    // The timer of the watch keeps the process alive, and this one must not outlast the step.
    const patience = sleep(patienceMs, hang, { ref: false });
    return this.#watch(place, () => Promise.race([this.#withSignIn(action), patience]));
  }

  async #withSignIn(action: () => Promise<Ending>): Promise<Ending> {
    for (let signIns = 0; ; signIns++) {
      try {
        return await action();
      } catch (error) {
        if (signIns === MAX_SIGN_INS || !(await this.#client.signIn?.())) throw error;
      }
    }
  }

  /** Reports how `action` ends, unless a crash comes first. */
  async #watch(place: Place, action: () => Promise<Ending>): Promise<Ending> {
    const startedAt = Date.now();
    const stopWatching = watchStalls();
    let end = (_: Ending) => {};
    const ending = await new Promise<Ending>((resolve) => {
      end = resolve;
      this.#open.add(end);
      action().then(end, (error) => end({ outcome: "error", ...explain(error) }));
    });
    this.#open.delete(end);
    const durationMs = Date.now() - startedAt;
    this.#report({
      misfire: "step",
      ...place,
      startedAt,
      durationMs,
      ...stopWatching(),
      ...ending,
    });
    return ending;
  }
}

/** A timeout that fires after the process has stood still says nothing of the client. */
function watchStalls(): () => Pick<StepReport, "stalledMs"> {
  let [last, stalledMs] = [Date.now(), 0];
  const tick = () => {
    stalledMs = Math.max(stalledMs, Date.now() - last);
    last = Date.now();
  };
  const timer = setInterval(tick, 100);
  return () => {
    clearInterval(timer);
    tick();
    return stalledMs >= LONG_STALL_MS ? { stalledMs } : {};
  };
}
