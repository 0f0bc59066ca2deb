import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fitPlan, USUAL_TIMEOUT_MS } from "../../core/plan.ts";
import { type GatewayEvidence, LACKS_OF_GATEWAYS } from "../../findings/from/gateway.ts";
import type { Recording } from "../../findings/from/index.ts";
import { DriverPool } from "../attempt/driver/pool.ts";
import type { Diagnosis, Job, Launcher, Program, Seen } from "../attempt/launcher.ts";
import { type AttemptSummary, describePrinted } from "../attempt/result.ts";
import { Slots } from "../attempt/slots.ts";
import type { Gateway } from "./gateway.ts";
import { GatewayProcess } from "./process.ts";

const MAX_PRINTED_CHARACTERS = 1000;
/** A gateway may wait out a probe and a fallback to one server, before it answers for the others. */
const TIMEOUTS_BESIDE_ANOTHER = 3;

/** Drives a gateway with the careful client. It starts one for each attempt, or is given the URL of one that runs. */
export class GatewayLauncher implements Launcher {
  readonly transport: Launcher["transport"];
  readonly requestTimeoutMs: number | undefined;
  readonly isPooled: boolean;
  readonly #gateway: Gateway | URL;
  readonly #limitMs: number;
  readonly #clients: DriverPool;
  readonly #cores = new Slots(availableParallelism());
  /** How long a gateway on stdio takes to start. It gives no sign of that, so the first one is timed. */
  #startMs: number | undefined;

  /** `program` is the careful client's. */
  constructor(program: Program, gateway: Gateway | URL) {
    this.transport = program.transport;
    this.requestTimeoutMs = program.requestTimeoutMs;
    this.isPooled = !(gateway instanceof URL);
    this.#gateway = gateway;
    this.#limitMs = program.timeoutMs;
    this.#clients = new DriverPool(
      { ...program, transport: "http", requestTimeoutMs: undefined },
      { can: ["ping", "reset"] },
    );
  }

  get lacks(): Launcher["lacks"] {
    const second =
      this.#gateway instanceof URL
        ? { healthyServer: "A gateway that is already running cannot be given a second server." }
        : this.#gateway.lacks;
    return { ...LACKS_OF_GATEWAYS, ...second };
  }

  async run(job: Job): Promise<Seen> {
    const timeoutMs = this.requestTimeoutMs ?? USUAL_TIMEOUT_MS;
    if (this.#gateway instanceof URL) return this.#drive(job, this.#gateway, timeoutMs);

    // Starting and connecting take a core, and the rest of a case is mostly waiting.
    const freeCore = await this.#cores.take({ first: job.fresh });
    let running: GatewayProcess | undefined;
    try {
      const own = fitPlan(job.plan, { timeoutMs }).timeoutMs;
      running = await GatewayProcess.start(this.#gateway, job, own);
      await (running.isOnStdio ? sleep(this.#startMs ?? 0) : running.listens(this.#limitMs));
      setTimeout(freeCore, timeoutMs / 2).unref();
      const isTimed = running.isOnStdio && this.#startMs === undefined;
      const usual = job.isolation ? TIMEOUTS_BESIDE_ANOTHER * timeoutMs : timeoutMs;
      const watched = { ...job, onTurn: freeCore, hasExited: () => running?.exited !== undefined };
      const seen = await this.#drive(watched, running.url, isTimed ? this.#limitMs : usual);
      if (isTimed) this.#startMs = seen.evidence.actions[0]?.durationMs ?? 0;

      const exited = await running.stop();
      const { log } = running;
      const printed = log.trim().slice(-MAX_PRINTED_CHARACTERS);
      return {
        ...seen,
        evidence: { ...seen.evidence, exited, log },
        result: (steps) => ({ ...seen.result(steps), printed }),
      };
    } finally {
      freeCore();
      await running?.stop();
    }
  }

  async #drive(job: Job, url: URL, timeoutMs: number): Promise<Seen<GatewayEvidence>> {
    const seen = await this.#clients.run({
      ...job,
      url: url.href,
      plan: fitPlan(job.plan, { timeoutMs }),
      throughGateway: true,
      // These are the gateway's, and its client is to reach the servers in no other way.
      ...{ serverCommand: undefined, healthyUrl: undefined, leftRunning: undefined, oauth: false },
      // The careful client keeps nothing from one case to the next.
      fresh: false,
    });
    return { ...seen, reused: false, evidence: { ...seen.evidence, kind: "gateway" } };
  }

  diagnose({ client, facts }: AttemptSummary, { client: evidence }: Recording): Diagnosis {
    const failed = client.steps?.find(({ outcome }) => outcome !== "success");
    if (!failed && facts.executions > 0) return {};
    const exit = evidence.kind === "gateway" ? evidence.exited?.exit : undefined;
    const where =
      this.#gateway instanceof URL
        ? `See that it runs at ${this.#gateway.origin}, and that its upstream is ${this.transport === "stdio" ? '"misfire stdio"' : 'the MCP URL that "misfire serve" prints'}.`
        : 'See that its arguments fit its version, and that "serves" in its recipe is right.';
    const sentences = [
      exit !== undefined && `It exited with ${exit}.`,
      failed
        ? `The step "${failed.do}" through it failed: ${failed.error ?? failed.outcome}.`
        : "It answered a call that it had not passed on.",
      facts.requests === 0 && `No request reached Misfire. ${where}`,
      client.printed && describePrinted(client.printed),
    ];
    return { failure: sentences.filter(Boolean).join(" ") };
  }

  close(): void {
    this.#clients.close();
  }
}
