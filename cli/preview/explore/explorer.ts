import type { Call } from "../../../core/plan.ts";
import { inWords } from "../../../findings/from/model.ts";
import type { OfferedTool, ToolAnswer } from "../../agents/model/api.ts";
import {
  fullName,
  isCodeMode,
  isDispatcher,
  isSearch,
  type Move,
  namesIn,
  squashed,
} from "../../agents/model/finder.ts";
import { type Conversation, type Request, Speaker } from "../../agents/model/speaker.ts";
import type { ListedTool, ServerLog } from "../listed.ts";
import { offersInPieces, readPiece, scriptForCall, scriptForPiece } from "./code-mode.ts";
import { matchOffers } from "./match.ts";
import { declaredOffers, type Offer, offersInText } from "./offers.ts";

/** How many calls the model makes in one turn, and how many tools it asks one search for. */
const AT_ONCE = 10;
const TOO_LONG = /too (large|long)|truncated/i;

/** What the model found. */
export interface Exploration {
  /** The request with which the agent began. */
  first: Request;
  tools: ListedTool[];
  matches: Map<ListedTool, Offer>;
  reachedBy: "list" | "search" | "code";
  /** To the one call, if it was made. */
  answer?: ToolAnswer | undefined;
}

/** A model that looks for every tool of the server, as far as the agent lets it, and calls at most one. */
export class Explorer extends Speaker {
  /** Absent until it has looked everywhere. */
  found: Exploration | undefined;
  /** It has asked the agent something, and has had no answer that it can read. */
  isWaiting = false;
  readonly #log: ServerLog;
  readonly #server: string;
  readonly #call: Call | undefined;
  #offers = new Map<string, Offer>();

  constructor(log: ServerLog, server: string, call?: Call) {
    super();
    this.#log = log;
    this.#server = server;
    this.#call = call;
  }

  get hasTools(): boolean {
    return this.isWaiting || this.finished;
  }

  protected async *converse(first: Request): Conversation<void> {
    const { tools } = this.#log;
    if (!tools) return;
    const declared = declaredOffers(first.turn.tools);
    this.#offers = new Map(declared.map((offer) => [offer.name, offer]));
    const own = this.#toolsOfAgent(first, tools);
    const [code, search] = [own.find(isCodeMode), own.find(isSearch)];
    const before = this.#match(tools).size;

    this.isWaiting = true;
    if (before < tools.length && code && !(yield* this.#readInCode(code))) return;
    if (search) yield* this.#search(search, first, tools);
    const matches = this.#match(tools);
    const inCode = [...matches.values()].some((offer) => offer.inCode);
    const reachedBy = inCode ? "code" : matches.size > before ? "search" : "list";
    // A request with none of the tools may be a side request, such as for a title.
    if (matches.size > 0 || first.turn.tools.length >= (this.found?.first.turn.tools.length ?? 0))
      this.found = { first, tools, matches, reachedBy };

    const [, offer] = [...matches].find(([{ name }]) => name === this.#call?.tool) ?? [];
    if (this.#call && offer && this.found) {
      const move = moveToCall(offer, this.#call.arguments, own);
      this.found.answer = (yield [move]).answers[0];
    }
    this.isWaiting = false;
    this.finished = matches.size > 0;
  }

  #match(tools: ListedTool[]) {
    return matchOffers(tools, [...this.#offers.values()], this.#server);
  }

  /** A server may have a `search_tools` too, and that must never be called. */
  #toolsOfAgent({ turn }: Request, tools: ListedTool[]): OfferedTool[] {
    const theirs = [...this.#match(tools).values()].map(({ declared }) => declared);
    const isTheirs = (tool: OfferedTool) =>
      theirs.includes(tool) ||
      this.#hasPrefix(fullName(tool)) ||
      (!this.#server && tools.some(({ name }) => squashed(name) === squashed(tool.name)));
    return turn.tools.filter((tool) => !isTheirs(tool));
  }

  #hasPrefix(name: string): boolean {
    return this.#server !== "" && squashed(name).includes(squashed(this.#server));
  }

  /** Says whether the list could be read. */
  async *#readInCode(tool: OfferedTool): Conversation<boolean> {
    const ask = (index: number) => ({ tool, input: scriptForPiece(index) });
    const [opening = ""] = yield* this.#ask([ask(0)]);
    const count = readPiece(opening)?.count ?? 1;
    const rest = yield* this.#ask(Array.from({ length: count - 1 }, (_, at) => ask(at + 1)));
    const offers = offersInPieces([opening, ...rest].map((it) => readPiece(it)?.piece ?? ""));
    for (const offer of offers ?? []) this.#note(offer);
    return offers !== undefined;
  }

  /** It asks for the names that the agent has mentioned, and then searches for what is still missing. */
  async *#search(tool: OfferedTool, { body }: Request, tools: ListedTool[]): Conversation<void> {
    const missing = () => {
      const matches = this.#match(tools);
      return tools.filter((each) => !matches.has(each));
    };
    const words = tool.kind === "function" ? [...new Set(namesIn(body))] : [];
    const mayBeTool = (word: string) =>
      this.#server ? this.#hasPrefix(word) : tools.some(({ name }) => word.endsWith(name));
    const mentioned = () => words.filter((word) => mayBeTool(word) && !this.#offers.has(word));
    const select = (names: string[] | string) => `select:${names}`;

    if (missing().length > 0) yield* this.#query(tool, chunks(mentioned()).map(select));
    // An answer with several definitions may have been too long, or the search may take only one name.
    const names = missing().length > 0 ? mentioned() : [];
    const answers = yield* this.#query(tool, names.map(select));
    for (const [index, name] of names.entries())
      if (TOO_LONG.test(answers[index] ?? "")) this.#note({ name, isTooLong: true });
    yield* this.#query(
      tool,
      missing().map(({ name }) => name),
    );
  }

  async *#query(tool: OfferedTool, queries: string[]): Conversation<string[]> {
    const limit = tool.parameters.find((name) => /^(limit|max_results)$/.test(name));
    const more = limit && { [limit]: AT_ONCE };
    const answers = yield* this.#ask(queries.map((query) => ({ tool, input: { query, ...more } })));
    for (const offer of answers.flatMap(offersInText)) this.#note(offer);
    return answers;
  }

  /** Gives the text of each answer, and notes the tools that the agent declares meanwhile. */
  async *#ask(moves: Move[]): Conversation<string[]> {
    const texts = [];
    for (const some of chunks(moves)) {
      const { turn, answers } = yield some;
      for (const offer of declaredOffers(turn.tools)) this.#note(offer);
      texts.push(...answers.map(({ parts }) => inWords(parts)));
    }
    return texts;
  }

  #note(offer: Offer) {
    if (!this.#offers.has(offer.name)) this.#offers.set(offer.name, offer);
  }
}

function moveToCall(
  { name, declared, inCode }: Offer,
  input: Call["arguments"],
  own: OfferedTool[],
): Move {
  if (declared) return { tool: declared, input };
  const tool = own.find(inCode ? isCodeMode : isDispatcher);
  if (!tool) return { tool: { name, kind: "function", parameters: [] }, input };
  return { tool, input: inCode ? scriptForCall(name, input) : { name, arguments: input } };
}

const chunks = <T>(items: T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / AT_ONCE) }, (_, index) =>
    items.slice(index * AT_ONCE, (index + 1) * AT_ONCE),
  );
