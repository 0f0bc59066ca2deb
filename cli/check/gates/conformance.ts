import { type RequestMethod, SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import { FACETS, type Facet } from "../../../core/facets.ts";
import { asObject, type JsonObject, tryParse } from "../../../core/json.ts";
import { describeError } from "../../errors.ts";
import { type Connection, MAX_PAGES } from "../../servers/connection.ts";
import { type CheckAttempt, type Tried, timeoutOf } from "../bar.ts";
import type { GateOf } from "./config.ts";
import {
  attemptOf,
  type Callable,
  callable,
  cannotConnect,
  describeReply,
  inspection,
  isCleanError,
  isListingOnly,
  noteUncalled,
  probe,
  type Reply,
  UNKNOWN_TOOL,
} from "./probe.ts";
import { inEachRevision } from "./revisions.ts";
import { compile, type Validate } from "./schemas.ts";
import { attemptOfOpening } from "./smoke.ts";
import { WireWatch } from "./wire-watch.ts";

/** Of its resources and of its prompts, this many are fetched. */
const SAMPLE = 10;

type Check = GateOf<"conformance">;

/** All that the server sends fits the specification and its own schemas. */
export async function conformance(check: Check): Promise<Tried> {
  const watch = new WireWatch();
  const attempts: CheckAttempt[] = [];
  const notes = new Set<string>();
  const { openings } = await inEachRevision(check, watch.options, async (connection, revision) => {
    const audit = new Audit(connection, check, watch);
    await audit.run();
    const named = (reason: string) => `${revision}: ${reason}`;
    attempts.push(...audit.attempts.map((it) => ({ ...it, unmet: it.unmet.map(named) })));
    for (const note of audit.notes) notes.add(note);
  });
  const failed = openings.filter(({ failure }) => failure);
  if (failed.length === openings.length && watch.flaws.size === 0)
    throw cannotConnect(`${failed[0]?.failure?.message}`);
  attempts.push(...failed.map(attemptOfOpening), inspection(...watch.flaws));
  return { attempts, notes: [...notes] };
}

class Audit {
  readonly attempts: CheckAttempt[] = [];
  readonly notes: string[] = [];
  readonly #connection: Connection;
  readonly #check: Check;
  readonly #watch: WireWatch;
  readonly #options: { timeout: number; onprogress(): void };

  constructor(connection: Connection, check: Check, watch: WireWatch) {
    this.#connection = connection;
    this.#check = check;
    this.#watch = watch;
    // With a progress token the server may send progress, which is then looked at too.
    this.#options = { timeout: timeoutOf(check), onprogress() {} };
  }

  async run(): Promise<void> {
    const lists: Record<Facet, JsonObject[]> = { tools: [], resources: [], prompts: [] };
    for (const facet of FACETS.filter((it) => this.#connection.advertises(it)))
      lists[facet] = await this.#list(facet);

    const validators = new Map(lists.tools.map((tool) => [tool, this.#compile(tool)]));
    if (isListingOnly(this.#check.tools)) {
      this.notes.push("No tool was called, and no resource or prompt read, since tools is empty.");
      return;
    }

    const calls = callable(lists.tools, this.#check.tools);
    const unseen = new Set(calls.filter(({ tool }) => tool.outputSchema).map(({ name }) => name));
    for (const call of calls)
      if (await this.#call(call, validators.get(call.tool))) unseen.delete(call.name);
    this.notes.push(...noteUncalled(lists.tools, calls));
    if (unseen.size > 0) {
      this.notes.push(
        `No result was held to the outputSchema of ${[...unseen].join(", ")}, whose calls failed. Give arguments that work in tools.`,
      );
    }

    for (const { uri } of lists.resources.slice(0, SAMPLE))
      await this.#expectSound(`resources/read of ${uri}`, "resources/read", { uri });
    for (const { name, arguments: wanted } of lists.prompts.slice(0, SAMPLE)) {
      const required = [wanted]
        .flat()
        .map(asObject)
        .filter((it) => it.required);
      const args = Object.fromEntries(required.map((it) => [it.name, "1"]));
      await this.#expectSound(`prompts/get of ${name}`, "prompts/get", { name, arguments: args });
    }

    await this.#expectError("an unknown method", "misfire/no_such_method", {});
    if (this.#connection.advertises("tools"))
      await this.#expectError("an unknown tool", "tools/call", {
        name: UNKNOWN_TOOL,
        arguments: {},
      });
  }

  /** Gives the items as they were sent, so that a flaw in one does not hide those of the others. */
  async #list(facet: Facet): Promise<JsonObject[]> {
    const method = `${facet}/list` as const;
    const cursors = new Set<unknown>([undefined]);
    const items: JsonObject[] = [];
    for (const cursor of cursors) {
      const reply = await this.#typed(method, { cursor });
      const failed = reply.outcome !== "success";
      this.attempts.push(attemptOf(reply, [failed && `${method} got ${describeReply(reply)}`]));
      const { [facet]: page, nextCursor } = this.#watch.lastResult;
      if (Array.isArray(page)) items.push(...page.map(asObject));
      if (typeof nextCursor === "string" && cursors.size < MAX_PAGES) cursors.add(nextCursor);
    }
    return items;
  }

  /** Gives the validator of its results, if it has a sound schema for them. */
  #compile(tool: JsonObject): Validate | undefined {
    const compiled = (field: string) => {
      if (tool[field] === undefined) return undefined;
      try {
        const validate = compile(tool[field]);
        this.attempts.push(inspection());
        return validate;
      } catch (error) {
        const cause = this.#connection.quote(describeError(error));
        this.attempts.push(inspection(`the ${field} of ${tool.name} does not compile: ${cause}`));
        return undefined;
      }
    };
    compiled("inputSchema");
    return compiled("outputSchema");
  }

  /** Says whether it succeeded. */
  async #call({ tool, name, arguments: args }: Callable, validate: Validate | undefined) {
    const what = `the call of ${name}`;
    const reply = await this.#expectSound(what, "tools/call", { name, arguments: args }, tool);
    if (!reply.result) return false;
    const { content, structuredContent } = this.#watch.lastResult;
    if (content === undefined)
      this.attempts.push(inspection(`${what} has a result with no content`));
    if (reply.outcome !== "success") return false;
    if (!validate) return true;
    const misfit =
      structuredContent === undefined ? "it has no structuredContent" : validate(structuredContent);
    const unmet = misfit
      ? [`${what} does not fit its outputSchema: ${this.#connection.quote(misfit)}`]
      : [];
    this.attempts.push(inspection(...unmet));
    return true;
  }

  /** Its arguments may be made up, so an error will do as well as a result. */
  async #expectSound(what: string, method: RequestMethod, params: JsonObject, tool?: JsonObject) {
    const reply = await this.#typed(method, params, tool);
    const sound = reply.outcome === "success" || isCleanError(reply);
    this.attempts.push(attemptOf(reply, [!sound && `${what} got ${describeReply(reply)}`]));
    return reply;
  }

  async #expectError(what: string, method: string, params: JsonObject) {
    const connection = this.#connection;
    const reply = await probe(connection, () => connection.request(method, params, this.#options));
    const unmet = !isCleanError(reply) && `${what} got ${describeReply(reply)}, and not an error`;
    this.attempts.push(attemptOf(reply, [unmet]));
  }

  /** The client holds the result to the specification's schema for the era. */
  #typed(method: RequestMethod, params: JsonObject, tool?: JsonObject): Promise<Reply> {
    const connection = this.#connection;
    this.#watch.lastResult = {};
    const sending = () =>
      tool
        ? connection.callTool(params, this.#options, tool)
        : connection.client.request({ method, params }, this.#options);
    return probe(connection, async () => asObject(await sending().catch(inPlainWords)));
  }
}

/** The client's message has zod's issues as JSON. */
function inPlainWords(error: unknown): never {
  if (!(error instanceof SdkError) || error.code !== SdkErrorCode.InvalidResult) throw error;
  const issues = [tryParse(error.message.slice(error.message.indexOf("[\n")))].flat().map(asObject);
  const where = issues.flatMap(({ path, message }) =>
    Array.isArray(path) ? `${path.join(".")}: ${message}` : [],
  );
  const cause = where.join("; ") || error.message;
  throw new SdkError(error.code, `a result that does not fit the specification: ${cause}`);
}
