import { weightOf } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import {
  isEnding,
  type QuestionReply,
  type TaskEvent,
  type ToBridge,
} from "../../core/upstream-messages.ts";
import type { StreamItem } from "../protocol/answer.ts";
import type { CallContext } from "../script/responder.ts";
import { Mailbox } from "../server/mailbox.ts";

export type ForwardedEvent =
  | TaskEvent
  /** Something of ours that is to go to the client in its turn. */
  | { is: "item"; item: StreamItem }
  /** The account has no room for what the user's server has sent. */
  | { is: "refusal"; problem: Problem };

interface Parts {
  send(message: ToBridge): void;
  /** Called once the server is known to have got it, even after a cancellation. */
  onReached?: (() => void) | undefined;
  /** Called when neither the bridge nor a client has more to do with it. */
  forget(): void;
}

/** A task that the bridge has been given, and what has come of it that is still unread. */
export class ForwardedCall {
  readonly events = new Mailbox<ForwardedEvent>(Infinity);
  /** The question whose answer a modern client's next leg is to bring. */
  waitsOn: number | undefined;
  readonly #spoken = Promise.withResolvers<void>();
  #reached = false;
  #finished = false;
  #ended = false;
  #owner: { holds: CallContext["holds"]; leave(): void } | undefined;

  constructor(
    readonly id: number,
    private readonly parts: Parts,
  ) {}

  /** Resolves when there is more than progress to read, or nothing will come. */
  get spoken(): Promise<void> {
    return this.#spoken.promise;
  }

  /** From now on it counts as this request's memory, and ends when that request's work is stopped. */
  workFor(call: CallContext): void {
    this.#owner?.leave();
    this.waitsOn = undefined;
    const signal = call.stall();
    const release = call.keep();
    const end = () => this.end();
    signal.addEventListener("abort", end);
    const leave = () => {
      signal.removeEventListener("abort", end);
      release();
    };
    this.#owner = { holds: call.holds, leave };
  }

  reply(question: number, reply: QuestionReply): void {
    this.parts.send({ id: this.id, do: "reply", question, reply });
  }

  receive(event: TaskEvent): void {
    if (this.#finished) return;
    if (!this.#reached && (event.is !== "failure" || event.reached)) {
      this.#reached = true;
      this.parts.onReached?.();
    }
    this.#finished = isEnding(event);
    if (!this.#ended) this.#keep(event);
    else if (this.#finished) this.parts.forget();
  }

  /** Nobody will ask for more of it. If the user's server is still at work, that is cancelled. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.waitsOn = undefined;
    this.#owner?.leave();
    this.#spoken.resolve();
    if (this.#finished) this.parts.forget();
    else this.parts.send({ id: this.id, do: "cancel" });
  }

  #keep(event: TaskEvent) {
    const isProgress = event.is === "progress";
    if (isProgress && this.events.size >= limits.progressBytes) return;
    const weight = weightOf(event);
    try {
      this.#owner?.holds(this.events.size + weight);
      this.events.push(event, weight);
      if (!isProgress) this.#spoken.resolve();
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      this.events.push({ is: "refusal", problem });
      this.end();
    }
  }
}
