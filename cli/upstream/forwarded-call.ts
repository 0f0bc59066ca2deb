import type { JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import type { QuestionReply, Task, TaskEvent } from "../../core/upstream-messages.ts";

/** One task of the Worker's: its clock, and the questions that it has open. */
export class ForwardedCall {
  readonly task: Task;
  /** Its request may have got to the user's server. */
  reached = false;
  timedOut = false;
  /** A question that may have been its own was put to nobody, so its result cannot be trusted. */
  missedQuestion = false;
  readonly #tell: (event: TaskEvent) => void;
  readonly #timeoutMs: number;
  readonly #ended = new AbortController();
  readonly #questions = new Map<number, (reply: QuestionReply) => void>();
  #asked = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(task: Task, timeoutMs: number, tell: (event: TaskEvent) => void) {
    this.task = task;
    this.#timeoutMs = timeoutMs;
    this.#tell = tell;
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  get asking(): boolean {
    return this.#questions.size > 0;
  }

  /** The server's time runs from its last sign of life, and not while a client thinks. */
  restartClock(): void {
    clearTimeout(this.#timer);
    if (this.signal.aborted) return;
    const expire = () => {
      this.timedOut = true;
      this.end("Misfire's timeout");
    };
    this.#timer = setTimeout(expire, this.asking ? limits.exchangeMs : this.#timeoutMs);
  }

  progress(progress: JsonObject): void {
    this.restartClock();
    this.#tell({ is: "progress", progress });
  }

  ask(method: string, params: JsonObject): Promise<QuestionReply> {
    const question = ++this.#asked;
    return new Promise((resolve) => {
      this.#questions.set(question, resolve);
      this.restartClock();
      this.#tell({ is: "question", question, method, params });
    });
  }

  reply(question: number, reply: QuestionReply): void {
    this.#questions.get(question)?.(reply);
    this.#questions.delete(question);
    this.restartClock();
  }

  /** The user's server is told the reason, if it is still at work. */
  end(reason: string): void {
    this.#ended.abort(reason);
    const error = { code: -32603, message: "The request that asked this has ended." };
    for (const question of [...this.#questions.keys()]) this.reply(question, { error });
    clearTimeout(this.#timer);
  }
}
