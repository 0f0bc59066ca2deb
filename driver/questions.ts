import type { Command, Question } from "./protocol.ts";

type Reply = Command & { do: "reply" };

/** The questions that the client has put to Misfire, which plays the person. */
export class Questions {
  readonly #print: (line: Question) => unknown;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #lastId = 0;

  constructor(print: (line: Question) => unknown) {
    this.#print = print;
  }

  async ask<Result>(question: Pick<Question, "form" | "browse">): Promise<Result> {
    const id = ++this.#lastId;
    this.#print({ misfire: "question", id, ...question });
    const { result, error } = await new Promise<Reply>((take) => this.#waiting.set(id, take));
    this.#waiting.delete(id);
    if (error !== undefined) throw new Error(error);
    return result as Result;
  }

  take(reply: Reply): void {
    this.#waiting.get(reply.id)?.(reply);
  }
}
