import { ProtocolError } from "@modelcontextprotocol/server";
import * as z from "zod";
import { FACETS, type Facet } from "../../core/facets.ts";
import { asObject, isObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import { DEFAULT_TOOL } from "../../core/plan.ts";
import type { Listing } from "../../core/upstream-messages.ts";
import type { Change } from "../script/change.ts";
import type { Setup, Tool } from "../script/setup.ts";
import { render, type Values } from "../script/template.ts";
import { codedTools } from "./coded-tools.ts";
import { PROMPTS, type Prompt, RESOURCES, type Resource, resource } from "./fixtures.ts";

/** A change to the list of tools, which holds from `at`. */
export type ToolChange = Pick<Change, "what" | "name" | "newName" | "inputSchema"> & { at: number };

export interface ServedTool
  extends Pick<Tool, "name" | "result" | "use" | "options" | "idempotencyKey" | "ignoreArguments"> {
  inputSchema: JsonObject;
  outputSchema: JsonObject | undefined;
  /** The rest of what tools/list says of it. For a tool of the user's own server, all of that. */
  listed: JsonObject;
  /** Its inputSchema holds no placeholders. */
  verbatim: boolean;
  /** Holds the arguments to the schema. Only our own tools have one. */
  input?: z.ZodObject;
  /** Its outputSchema is the report's, so its result must have the report's fields. */
  structured: boolean;
  /** What the user's own server calls it, if it is one of that server's. */
  upstreamName?: string;
}

/** The official client gives up on a list after 64 pages. */
export const MOST_PAGES = 50;

const REPORT_INPUT = z.object({
  message: z.string().optional().describe("Any text. It comes back in the result."),
});

const REPORT_OUTPUT = {
  type: "object",
  properties: { scenarioId: { type: "string" }, invocation: { type: "integer" } },
  required: ["scenarioId", "invocation"],
};

function jsonSchemaOf(input: z.ZodObject): JsonObject {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
  return schema;
}

const REPORT_INPUT_SCHEMA = jsonSchemaOf(REPORT_INPUT);

/** A tool as tools/list gives it, without the fields that say how it behaves here. */
export function asListed(tool: ServedTool, values: Values): JsonObject {
  const { name, listed, verbatim, inputSchema, outputSchema } = tool;
  // The user's own server lists it, so only what the script changes is put in.
  if (tool.upstreamName !== undefined)
    return {
      ...listed,
      ...(name !== tool.upstreamName && { name }),
      ...(tool.structured && { outputSchema }),
    };
  return {
    name,
    ...listed,
    inputSchema: verbatim ? inputSchema : render(inputSchema, values),
    ...(outputSchema && { outputSchema }),
  };
}

/** What a run lists: its tools as they stand now, its resources and its prompts. */
export class Lists {
  /** Misfire's own. */
  resources: Resource[] = [];
  prompts: Prompt[] = [];
  #tools: ServedTool[] = [];
  /** What the user's own server lists, which comes first. */
  readonly #theirs: Record<Facet, JsonObject[]> = { tools: [], resources: [], prompts: [] };
  readonly #theirFields: Partial<Record<Facet, JsonObject>> = {};

  constructor(
    private readonly setup: Setup,
    private readonly changes: ToolChange[],
  ) {
    for (const facet of FACETS) this.#build(facet);
  }

  /** Takes a list of the user's own server. */
  stock(facet: Facet, { items, fields }: Listing): void {
    if (items === this.#theirs[facet]) return;
    const { ttlMs, cacheScope, ...others } = fields;
    // A script's own cache hints take the place of the server's.
    this.#theirFields[facet] = this.setup.cache ? others : fields;
    this.#theirs[facet] = items;
    this.#build(facet);
  }

  all(facet: "resources"): Resource[];
  all(facet: "prompts"): Prompt[];
  all(facet: "resources" | "prompts"): object[] {
    const own =
      facet === "resources"
        ? this.resources.map(({ contents, ...listed }) => listed)
        : this.prompts.map(({ messages, ...listed }) => listed);
    return [...this.#theirs[facet], ...own];
  }

  #build(facet: Facet) {
    const { upstream, extraResources, extraPrompts } = this.setup;
    if (facet === "tools") {
      this.#tools = this.#fill(facet, this.#firstTools(), 0, (n) =>
        this.#reporter(`tool_${n}`, `Tool ${n} of a long list.`),
      );
    } else if (facet === "resources") {
      this.resources = this.#fill(
        facet,
        [...(upstream ? [] : RESOURCES), ...extraResources],
        this.#theirs[facet].length,
        (n) => resource(`resource_${n}`, String(n), `Resource ${n} of a long list.`),
      );
    } else {
      this.prompts = this.#fill(
        facet,
        [...(upstream ? [] : PROMPTS), ...extraPrompts],
        this.#theirs[facet].length,
        (n) => ({
          name: `prompt_${n}`,
          description: `Prompt ${n} of a long list.`,
        }),
      );
    }
  }

  #firstTools(): ServedTool[] {
    const { tools, extraTools, verbatimTools, upstream } = this.setup;
    const description = "Runs the armed Misfire scenario, and reports which call this was.";
    const usual = upstream ? [] : [this.#reporter(DEFAULT_TOOL, description)];
    const own = tools?.map((tool) => this.#serve(tool, verbatimTools)) ?? usual;
    const theirs = this.#theirs.tools.map((tool) => this.#passOn(tool));
    // An extra tool that shares the default tool's name is to share that of its stand-in.
    const twinName = theirs[0]?.name ?? DEFAULT_TOOL;
    const extra = extraTools.map((tool) =>
      this.#serve(tool.name === DEFAULT_TOOL ? { ...tool, name: twinName } : tool),
    );
    return [...own, ...theirs, ...extra];
  }

  get tools(): ServedTool[] {
    return this.#toolsAt(Date.now());
  }

  #toolsAt(time: number): ServedTool[] {
    const due = this.changes.filter(({ at }) => at <= time).sort((a, b) => a.at - b.at);
    return due.reduce((tools, change) => this.#apply(tools, change), this.#tools);
  }

  /** Where two tools share a name, the first is the one that is called. */
  tool(name: unknown): ServedTool | undefined {
    const listed = this.tools.find((tool) => tool.name === name);
    if (listed || !this.setup.upstream || typeof name !== "string") return listed;
    // Whether it has a tool that it does not list is for the user's server to say.
    const withdrawn = this.changes.some((it) => it.name === name && it.at <= Date.now());
    return withdrawn ? undefined : this.#passOn({ name });
  }

  /** Says whether the list is, or will be, any different for it. */
  change({ what, name, newName, inputSchema, afterMs }: Change): boolean {
    // A rule may fire without end, so a change takes the place of its earlier self.
    const earlier = this.changes.findIndex(
      (change) => change.what === what && change.name === name && change.newName === newName,
    );
    if (earlier !== -1 && afterMs > 0) return false;
    const before = this.#finalList();
    if (earlier !== -1) this.changes.splice(earlier, 1);
    // The run's state is stored as a structured clone, which cannot hold a number's digits.
    const schema = inputSchema && { inputSchema: asObject(withPlainNumbers(inputSchema)) };
    this.changes.push({ what, name, newName, ...schema, at: Date.now() + afterMs });
    return this.#finalList() !== before;
  }

  /** The part of a list that `cursor` asks for. */
  page<T>(facet: Facet, items: T[], cursor: string | undefined) {
    const { paging } = this.setup;
    const least = Math.ceil(this.#theirs[facet].length / MOST_PAGES);
    const size =
      paging?.facet === facet ? Math.max(paging.pageSize, least) : Math.max(items.length, 1);
    const number = cursor === undefined ? 1 : Number(/^page-([1-9]\d*)$/.exec(cursor)?.[1]);
    if (!(number === 1 || (number - 1) * size < items.length)) {
      throw new ProtocolError(
        -32602,
        "Invalid cursor. Send a nextCursor as it was given, or none.",
      );
    }
    return {
      items: items.slice((number - 1) * size, number * size),
      more: {
        ...this.#theirFields[facet],
        ...(number * size < items.length && { nextCursor: `page-${number + 1}` }),
      },
    };
  }

  #finalList(): string {
    const tools = this.#toolsAt(Number.POSITIVE_INFINITY);
    return JSON.stringify(tools.map(({ name, inputSchema }) => [name, inputSchema]));
  }

  #apply(tools: ServedTool[], change: ToolChange): ServedTool[] {
    const { what, name = "", newName = "", inputSchema } = change;
    if (what === "rename_tool") {
      return tools.map((tool) => (tool.name === name ? { ...tool, name: newName } : tool));
    }
    const others = tools.filter((tool) => tool.name !== name);
    if (what !== "add_tool") return others;
    const description = "Added during the run.";
    const added = inputSchema
      ? this.#serve({ name, description, inputSchema }, true)
      : this.#reporter(name, description);
    return [...others, added];
  }

  #fill<T>(facet: Facet, items: T[], others: number, make: (position: number) => T): T[] {
    const { paging } = this.setup;
    const taken = others + items.length;
    const length = paging?.facet === facet ? Math.max(paging.totalItems - taken, 0) : 0;
    return [...items, ...Array.from({ length }, (_, index) => make(taken + index + 1))];
  }

  /** A `structured` script breaks the schema of the report, and the tool's own might allow that. */
  #passOn(listed: JsonObject): ServedTool {
    const { name, inputSchema, outputSchema } = listed;
    const { structured } = this.setup;
    const own = isObject(outputSchema) ? outputSchema : undefined;
    return {
      ...{ name: `${name}`, upstreamName: `${name}`, listed, structured, verbatim: true },
      inputSchema: isObject(inputSchema) ? inputSchema : { type: "object" },
      outputSchema: structured ? REPORT_OUTPUT : own,
    };
  }

  #reporter(name: string, description: string): ServedTool {
    const tool = this.#serve({ name, description, inputSchema: REPORT_INPUT_SCHEMA });
    return { ...tool, input: REPORT_INPUT };
  }

  #serve(tool: Tool, verbatim = false): ServedTool {
    const { name, result, use, options, idempotencyKey, ignoreArguments, ...rest } = tool;
    const { inputSchema, outputSchema, ...said } = rest;
    const coded = use && codedTools[use];
    const structured = this.setup.structured && !outputSchema;
    const present = Object.entries(said).filter(([, value]) => value !== null);
    return {
      ...{ name, result, use, options, idempotencyKey, ignoreArguments, verbatim, structured },
      inputSchema: inputSchema ?? (coded ? jsonSchemaOf(coded.input) : { type: "object" }),
      outputSchema: outputSchema ?? (structured ? REPORT_OUTPUT : undefined),
      listed: { ...(coded && { description: coded.description }), ...Object.fromEntries(present) },
      ...(coded && { input: coded.input }),
    };
  }
}
