import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command, Order } from "../../../driver/protocol.ts";
import type { DriverEvidence } from "../../../findings/from/driver.ts";
import { stringify } from "../../api.ts";
import { UserError } from "../../errors.ts";
import { exitCodeOf } from "../../process/exit.ts";
import { watchComplaint } from "../../process/last-line.ts";
import { watchLines } from "../../process/lines.ts";
import type { Tree } from "../../process/tree.ts";
import { clip } from "../../terminal.ts";
import { DRAIN_MS, MAX_TEXT_CHARACTERS } from "../command.ts";
import type { Job } from "../launcher.ts";
import { type Answer, badLine, type Hello, type Question, readAnswer, readLine } from "./lines.ts";
import { replyTo } from "./person.ts";

export type Ending = NonNullable<DriverEvidence["ended"]>;

/** A driver's process, which answers commands until it ends. */
export class DriverProcess {
  /** The attempt that it serves. */
  job: Job;
  /** Set once it has ended. An `exit` of null means that it was killed from here. */
  ending: Ending | undefined;
  /** What was wrong with one of its lines. It is killed for that. */
  flaw: UserError | undefined;
  readonly ended: Promise<undefined>;
  /** Undefined if it ends before it has said it. */
  readonly hello: Promise<Hello | undefined>;
  readonly #tree: Tree;
  readonly #events = new EventEmitter();
  #lastId = 0;
  #uncaught: string | undefined;
  #wasKilled = false;

  constructor(tree: Tree, job: Job) {
    this.job = job;
    this.#tree = tree;
    // A command that is written to a process which has died shows as that death.
    tree.child.stdin?.on("error", () => {});
    this.ended = this.#watch();
    this.hello = this.#next("hello");
  }

  /** Undefined if the process ends before it answers. */
  async ask(order: Order): Promise<Answer | undefined> {
    const id = ++this.#lastId;
    this.#send({ id, ...order });
    const line = await this.#next<Answer>(`answer ${id}`);
    const answer = line && readAnswer(line, order.do);
    if (!(answer instanceof UserError)) return answer;
    this.#refuse(answer);
    return this.ended;
  }

  /** Tells it that no more commands will come. */
  dismiss(): void {
    this.#tree.child.stdin?.end();
  }

  /** Ends it, and all that it has started. */
  kill(): void {
    const { exitCode, signalCode } = this.#tree.child;
    this.#wasKilled ||= exitCode === null && signalCode === null;
    this.#tree.kill();
  }

  #send(command: Command) {
    this.#tree.child.stdin?.write(`${stringify(command)}\n`);
  }

  #next<T>(event: string): Promise<T | undefined> {
    return new Promise((resolve) =>
      this.ending ? resolve(undefined) : this.#events.once(event, resolve),
    );
  }

  async #watch(): Promise<undefined> {
    const { child } = this.#tree;
    let mayBeCutOff = false;
    const finish = watchLines(child.stdout, (line) => this.#take(line, mayBeCutOff));
    const lastComplaint = watchComplaint(child.stderr);
    // A server that it started may hold its stderr open.
    const drained = child.stdout && once(child.stdout, "close");
    const [code, signal] = await once(child, "exit");
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    // A process can die in the middle of a line. That shows a crash, and no mistake in the format.
    mayBeCutOff = code !== 0;
    finish();
    this.ending = {
      exit: this.#wasKilled ? null : exitCodeOf(code, signal),
      complaint: clip(this.job.hide(lastComplaint()), MAX_TEXT_CHARACTERS) || undefined,
      uncaught: this.#uncaught,
    };
    child.stdout?.destroy();
    child.stderr?.destroy();
    for (const event of this.#events.eventNames()) this.#events.emit(event, undefined);
  }

  #take(text: string, mayBeCutOff: boolean) {
    const line = readLine(text, this.job.hide);
    if (line instanceof UserError && mayBeCutOff) return;
    if (line instanceof UserError) this.#refuse(line);
    else if (line?.misfire === "question") this.#reply(line);
    else if (line?.misfire === "driver") this.#events.emit("hello", line);
    else if (line?.misfire === "crash") this.#uncaught ??= line.error;
    else if (line && !this.#events.emit(`answer ${line.id}`, line))
      this.#refuse(badLine(`answers the id ${line.id}, which no open command has`));
  }

  async #reply(question: Question) {
    this.#send({ id: question.id, do: "reply", ...(await replyTo(question, this.job)) });
  }

  #refuse(flaw: UserError) {
    this.flaw ??= flaw;
    this.kill();
  }
}
