import { randomUUID } from "node:crypto";
import type { ModelStep } from "../../../findings/from/model.ts";
import type { ApiId } from "../../model-rules/rule.ts";
import { type Reply, sinceOwnTurn, type ToolAnswer, type ToolCall, type Turn } from "./api.ts";
import type { Move } from "./finder.ts";

export interface Request {
  api: ApiId;
  turn: Turn;
  body: unknown;
}

/** The model's part: it yields the calls to make, and is given the request that answers them. */
export type Conversation<Result> = AsyncGenerator<
  Move[],
  Result,
  Request & { answers: ToolAnswer[] }
>;

const newId = () => randomUUID().replaceAll("-", "").slice(0, 24);
const plainText = (): Reply => ({ id: newId(), calls: [], text: "Done." });

/** Takes the model's turns in one conversation, among whatever else the agent asks. */
export abstract class Speaker {
  /** What it has done of a plan, if it follows one. */
  readonly steps: ModelStep[] = [];
  /** Whether it has said all that it had to. If not, a later request may start it anew. */
  finished = false;
  /** Whether the names of the tools had to be searched for. */
  hidden = false;
  #conversation: Conversation<void> | undefined;
  #awaited: ToolCall[] = [];
  /** Moves that are kept back, since the agent forbade calls in the request that they were due in. */
  #held: Move[] | undefined;

  protected abstract converse(first: Request): Conversation<void>;

  /** Whether it has met the request that has the server's tools. */
  abstract get hasTools(): boolean;

  /**
   * A request that is no part of the conversation, such as for a title, gets a plain text. `onTurn`
   * is called if it is a part.
   */
  async reply(request: Request, onTurn: () => void): Promise<Reply> {
    const { forbidsCalls } = request.turn;
    const answers = this.#answersIn(request.turn);
    const begins = !this.#conversation && !this.finished && !forbidsCalls;
    if (begins) this.#conversation = this.converse(request);
    if (this.#conversation && (begins || answers)) {
      this.#awaited = [];
      onTurn();
      const { value } = await this.#conversation.next({ ...request, answers: answers ?? [] });
      this.#held = value || undefined;
      if (!value) this.#conversation = undefined;
    }
    if (!this.#held || forbidsCalls || request.turn.tools.length === 0) return plainText();

    this.#awaited = this.#held.map((move) => ({ ...move, id: `call_${newId()}` }));
    this.#held = undefined;
    for (const step of this.steps) if (step.durationMs === undefined) step.startedAt = Date.now();
    return { id: newId(), calls: this.#awaited };
  }

  /** In the order of the calls. An agent may leave an id out, or put a prefix on it. */
  #answersIn({ history }: Turn): ToolAnswer[] | undefined {
    const { answers, aside } = sinceOwnTurn(history, this.#awaited);
    const own = this.#awaited.flatMap(
      ({ id }, index) =>
        answers.find((answer, at) => answer.id?.includes(id) ?? at === index) ?? [],
    );
    if (own.length === 0 || own.length < this.#awaited.length) return undefined;
    return own.map((answer) => ({ ...answer, parts: [...answer.parts, ...aside] }));
  }
}
