import { availableParallelism } from "node:os";
import { fitPlan } from "../../../core/plan.ts";
import { type DriverEvidence, lacksOfDriver } from "../../../findings/from/driver.ts";
import type { Passed } from "../../../findings/transcript.ts";
import { UserError } from "../../errors.ts";
import { temporaryFolder } from "../../process/temporary.ts";
import { startClient } from "../command.ts";
import type { Job, Program, Seen } from "../launcher.ts";
import { Slots } from "../slots.ts";
import { StallWatch } from "../stalls.ts";
import { Follower, within } from "./follower.ts";
import type { Hello } from "./lines.ts";
import { DriverProcess } from "./process.ts";
import { resultOfDriver } from "./summary.ts";

/** A driver that takes longer than this to connect is waiting, and not working. */
const CONNECT_MS = 400;
/** For a driver to come to rest or to exit, once its plan is over. */
const PARTING_MS = 5000;
const BLOCKS =
  'Only the driver was slow to answer. Have it answer "ping" while a call is open, or leave that out of its "can".';

/**
 * The processes of a driver. Loading and connecting take a core, and the rest of a case is mostly
 * waiting. So only as many cases begin at once as there are cores, and a process that has finished
 * one takes the next.
 */
export class DriverPool {
  /** Known once the driver has made a client. */
  lacks: ReturnType<typeof lacksOfDriver> = {};
  readonly hello: Hello;
  readonly #program: Program;
  #hasSpoken = false;
  readonly #idle = new Set<DriverProcess>();
  readonly #cores = new Slots(availableParallelism());
  /** A driver on Node starts in half the time when its code is already compiled. */
  readonly #compileCache = temporaryFolder("cache");

  constructor(program: Program, hello: Hello) {
    this.#program = program;
    this.hello = hello;
  }

  async run(given: Job): Promise<Seen<DriverEvidence>> {
    const { requestTimeoutMs: timeoutMs = this.hello.timeoutMs } = this.#program;
    const job = { ...given, plan: fitPlan(given.plan, { timeoutMs }) };
    const freeCore = await this.#cores.take({ first: job.fresh });
    const [used] = job.fresh ? [] : this.#idle;
    if (used) this.#idle.delete(used);
    let driver = used;
    try {
      driver ??= await this.#start(job);
      driver.job = job;
      return { ...(await this.#drive(driver, job, freeCore)), reused: used !== undefined };
    } finally {
      freeCore();
      if (driver && !this.#idle.has(driver)) driver.kill();
    }
  }

  close(): void {
    for (const driver of this.#idle) driver.kill();
    this.#compileCache.remove();
  }

  async #start(job: Job): Promise<DriverProcess> {
    const { NODE_COMPILE_CACHE = this.#compileCache.path } = process.env;
    const start = { ...this.#program, env: { NODE_COMPILE_CACHE } };
    const driver = new DriverProcess(await startClient(start, job, "pipe"), job);
    driver.ended.then(() => this.#idle.delete(driver) && driver.kill());
    return driver;
  }

  async #drive(
    driver: DriverProcess,
    job: Job,
    freeCore: () => void,
  ): Promise<Seen<DriverEvidence>> {
    const { timeoutMs: limitMs, roomForPlan } = this.#program;
    const { can = [], own = [], library } = this.hello;
    const { plan } = job;
    const follower = new Follower(driver, can, plan, job);
    const started = Date.now();

    const limit = setTimeout(() => driver.kill(), limitMs).unref();
    const hello = await driver.hello;
    if (!hello && !this.#hasSpoken && !driver.flaw && driver.ending?.exit === null)
      throw new UserError(
        `The driver printed its first line when it had no input, and not in ${limitMs / 1000} s while it waited for commands. Have it print that line first, and flush stdout after each line.`,
      );
    this.#hasSpoken = true;
    if (roomForPlan) clearTimeout(limit);
    setTimeout(freeCore, CONNECT_MS).unref();
    const pings = can.includes("ping")
      ? new StallWatch(() => driver.ask({ do: "ping" }))
      : undefined;
    try {
      const onTurn = () => {
        freeCore();
        job.onTurn?.();
      };
      if (hello) await follower.follow(limitMs, onTurn);
    } finally {
      clearTimeout(limit);
      pings?.stop();
    }
    const stalls = pings?.since(started).map((stall) => ({ ...stall, hint: BLOCKS }));
    const durationMs = Date.now() - started;

    const { actions } = follower;
    const passed = job.throughGateway ? await passedOf(driver) : undefined;
    const notified = passed && Object.keys(passed.firstAt);
    const isSound = actions.every(({ outcome }) => outcome !== "hang");
    // A job that wants a new process takes none from the pool, so it must not fill the pool.
    const isWanted = !job.fresh || this.#idle.size === 0;
    const mayStay = isSound && isWanted && follower.can.has("reset");
    const ended = driver.ending ?? (await this.#part(driver, mayStay));
    if (driver.flaw) throw driver.flaw;
    if (actions.length > 1) this.lacks = lacksOfDriver([...follower.can]);
    const evidence: DriverEvidence = {
      kind: "driver",
      ...{ can: [...follower.can], own, timeoutMs: plan.timeoutMs, actions, ended },
      ...{ passed, notified },
      leftRunning: driver.ending?.exit === 0 ? await job.leftRunning?.() : undefined,
    };
    return {
      evidence,
      stalls,
      result: (steps) => ({ ...resultOfDriver(actions, ended, steps), durationMs, library }),
    };
  }

  /** Keeps the process for another case, or has it exit. Gives its ending, if that was bad. */
  async #part(driver: DriverProcess, mayStay: boolean): Promise<DriverEvidence["ended"]> {
    // On stdio, the end of the client's process shows what it leaves behind.
    if (mayStay && this.#program.transport === "http") {
      const reset = await within(PARTING_MS, driver.ask({ do: "reset" }), undefined);
      if (reset?.result === true && !driver.ending) return void this.#idle.add(driver);
    }
    driver.dismiss();
    await within(PARTING_MS, driver.ended, undefined);
    return driver.ending?.uncaught || driver.ending?.exit ? driver.ending : undefined;
  }
}

async function passedOf(driver: DriverProcess): Promise<Passed | undefined> {
  const answer = await within(PARTING_MS, driver.ask({ do: "passed" }), undefined);
  return answer?.result as Passed | undefined;
}
