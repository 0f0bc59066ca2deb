import type { InputRequest, InputRequiredResult } from "@modelcontextprotocol/server";
import { asObject, asString, type JsonObject } from "../../core/json.ts";
import { metaKey } from "../../core/revisions.ts";
import { messageItem, type StreamItem } from "../protocol/answer.ts";
import type { Incoming, RequestId } from "../protocol/incoming.ts";
import { ownRequestId } from "../protocol/notifications.ts";
import { type Abilities, abilitiesOf, type Session } from "../protocol/session.ts";
import { type Ask, isStateless } from "../script/question.ts";
import type { CallContext } from "../script/responder.ts";
import type { Values } from "../script/template.ts";
import type { Sealer } from "../seal.ts";

export interface Question {
  needs: keyof Abilities;
  request: InputRequest;
  timeoutMs: number;
}

export type Reply =
  { status: "answered"; result: JsonObject } | { status: "timeout" | "unsupported" | "invalid" };

/** How a tool asks the client something, the same in either era. */
export interface Conversation {
  abilities: Abilities;
  /** How many `input_required` results this call has been given. */
  round: number;
  /** Puts them together, and gives a reply for each. */
  ask(questions: Question[]): Promise<Reply[]>;
  /** Has the client send the call again, asking nothing. It does nothing in the legacy era. */
  comeBack(): void;
  mistake: CallContext["mistake"];
}

/** Thrown through a tool to end a modern call's present leg. */
export class InputNeeded extends Error {
  constructor(readonly result: InputRequiredResult) {
    super("The call needs input");
  }
}

export const QUESTION_KEY = "question";

/** The key of a question in `inputRequests`, by its place among those that are put together. */
export const keyAt = (place: number) =>
  place === 0 ? QUESTION_KEY : `${QUESTION_KEY}_${place + 1}`;

/** A request to the user's own server, which has put a question and waits for its answer. */
interface Waiting {
  forwarded: number;
  question: number;
}

/** The `requestState` of a run's round trips. It is bound to the run and the tool. */
export class RoundTrips {
  constructor(
    private readonly sealer: Sealer,
    private readonly runId: string,
    /** Every question in the script. A state names its own by position. */
    private readonly asks: Ask[],
  ) {}

  seal(
    { incoming, invocation }: Values,
    ask: Ask | undefined,
    round: number,
    waiting?: Waiting,
  ): string {
    const position = ask ? this.asks.indexOf(ask) : -1;
    return this.sealer.seal("state", [
      this.#binding(incoming),
      invocation,
      round,
      Date.now(),
      position,
      ...(waiting ? [waiting.forwarded, waiting.question] : []),
    ]);
  }

  unseal(incoming: Incoming) {
    const fields = this.sealer.unseal("state", asString(incoming.params.requestState) ?? "");
    if (fields?.[0] !== this.#binding(incoming)) return undefined;
    const [invocation = 0, round = 0, askedAt = 0, position = -1, forwarded, question = 0] = fields
      .slice(1)
      .map(Number);
    const waiting = forwarded === undefined ? undefined : { forwarded, question };
    return { invocation, round, askedAt, ask: this.asks[position], waiting };
  }

  #binding({ name }: Incoming) {
    return this.sealer.digest("call", `${this.runId} ${name}`, 12);
  }
}

/** Asks by `input_required`: the tool runs again from its start when the client comes back. */
export function modernConversation(
  { values, report, mistake }: CallContext,
  ask: Ask | undefined,
  roundTrips: RoundTrips,
): Conversation {
  const { incoming } = values;
  const state = roundTrips.unseal(incoming);
  const round = state?.round ?? 0;
  const interrupt = (questions?: Question[]) =>
    new InputNeeded({
      resultType: "input_required",
      ...(questions && {
        inputRequests: Object.fromEntries(questions.map(({ request }, at) => [keyAt(at), request])),
      }),
      ...(!isStateless(ask) && { requestState: roundTrips.seal(values, ask, round + 1) }),
    });
  const abilities = abilitiesOf(incoming.meta[metaKey("clientCapabilities")]);

  return {
    abilities,
    round,
    mistake,
    comeBack() {
      throw interrupt();
    },
    async ask(questions) {
      const results = asObject(incoming.params.inputResponses);
      if ((state || isStateless(ask)) && questions.every((_, at) => keyAt(at) in results)) {
        return questions.map(({ timeoutMs }, at) => {
          report("answer");
          if (state && Date.now() - state.askedAt > timeoutMs) return { status: "timeout" };
          return { status: "answered", result: asObject(results[keyAt(at)]) };
        });
      }
      // Without a capability the SDK turns this into the -32021 that the protocol asks for.
      if (questions.every(({ needs }) => abilities[needs]))
        for (const _ of questions) report("question");
      throw interrupt(questions);
    },
  };
}

interface LegacyLine extends Pick<CallContext, "mistake"> {
  session: Session | undefined;
  send(item: StreamItem): void;
  expectReply(id: RequestId, timeoutMs: number): Promise<unknown>;
}

/** Asks with a request on the call's own stream, and waits for the POST that answers it. */
export function legacyConversation({
  session,
  send,
  expectReply,
  mistake,
}: LegacyLine): Conversation {
  const abilities = session?.abilities ?? abilitiesOf({});
  async function askOne({ needs, request, timeoutMs }: Question): Promise<Reply> {
    if (!abilities[needs]) return { status: "unsupported" };
    const id = ownRequestId();
    const pending = expectReply(id, timeoutMs);
    send(messageItem({ jsonrpc: "2.0", id, ...request }));
    const reply = await pending;
    if (reply === undefined) {
      const params = { requestId: id, reason: "No answer came in time" };
      send(messageItem({ jsonrpc: "2.0", method: "notifications/cancelled", params }));
      return { status: "timeout" };
    }
    const { result, error } = asObject(reply);
    if (error === undefined) return { status: "answered", result: asObject(result) };
    if (asObject(error).code !== -32601) return { status: "invalid" };
    mistake("declared_without_handler");
    return { status: "unsupported" };
  }
  const ask = (questions: Question[]) => Promise.all(questions.map(askOne));
  return { abilities, round: 0, mistake, comeBack() {}, ask };
}
