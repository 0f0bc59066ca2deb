import { ProtocolError } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { JsonObject } from "../json.ts";
import type { Change } from "../script/change.ts";
import { DEFAULT_TOOL, type FACETS, type Setup, type Tool } from "../script/setup.ts";
import { render, type Values } from "../script/template.ts";
import { codedTools } from "./coded-tools.ts";
import { PROMPTS, type Prompt, RESOURCES, type Resource, resource } from "./fixtures.ts";

type Facet = (typeof FACETS)[number];

/** A change to the list of tools, which holds from `at`. */
export type ToolChange = Pick<Change, "what" | "name" | "newName"> & { at: number };

export interface ServedTool
  extends Pick<Tool, "name" | "result" | "use" | "options" | "idempotencyKey" | "ignoreArguments"> {
  inputSchema: JsonObject;
  outputSchema: JsonObject | undefined;
  /** The rest of what tools/list says of it. */
  listed: JsonObject;
  /** Its inputSchema holds no placeholders. */
  verbatim: boolean;
  /** Holds the arguments to the schema. Only our own tools have one. */
  input?: z.ZodObject;
  /** Its outputSchema is the report's, so its result must have the report's fields. */
  structured: boolean;
}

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
  return {
    name,
    ...listed,
    inputSchema: verbatim ? inputSchema : render(inputSchema, values),
    ...(outputSchema && { outputSchema }),
  };
}

/** What a run lists: its tools as they stand now, its resources and its prompts. */
export class Lists {
  readonly resources: Resource[];
  readonly prompts: Prompt[];
  readonly #tools: ServedTool[];

  constructor(
    private readonly setup: Setup,
    private readonly changes: ToolChange[],
  ) {
    const description = "Runs the armed Misfire scenario, and reports which call this was.";
    const own = setup.tools?.map((tool) => this.#serve(tool, setup.verbatimTools)) ?? [
      this.#reporter(DEFAULT_TOOL, description),
    ];
    const tools = [...own, ...setup.extraTools.map((tool) => this.#serve(tool))];
    this.#tools = this.#fill("tools", tools, (n) =>
      this.#reporter(`tool_${n}`, `Tool ${n} of a long list.`),
    );
    this.resources = this.#fill("resources", RESOURCES, (n) =>
      resource(`resource_${n}`, String(n), `Resource ${n} of a long list.`),
    );
    this.prompts = this.#fill("prompts", PROMPTS, (n) => ({
      name: `prompt_${n}`,
      description: `Prompt ${n} of a long list.`,
    }));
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
    return this.tools.find((tool) => tool.name === name);
  }

  /** Says whether the list is, or will be, any different for it. */
  change({ what, name, newName, afterMs }: Change): boolean {
    // A rule may fire without end, so a change takes the place of its earlier self.
    const earlier = this.changes.findIndex(
      (change) => change.what === what && change.name === name && change.newName === newName,
    );
    if (earlier !== -1 && afterMs > 0) return false;
    const before = this.#finalNames();
    if (earlier !== -1) this.changes.splice(earlier, 1);
    this.changes.push({ what, name, newName, at: Date.now() + afterMs });
    return this.#finalNames() !== before;
  }

  /** The part of a list that `cursor` asks for. */
  page<T>(facet: Facet, items: T[], cursor: string | undefined) {
    const { paging } = this.setup;
    const size = paging?.facet === facet ? paging.pageSize : Math.max(items.length, 1);
    const number = cursor === undefined ? 1 : Number(/^page-([1-9]\d*)$/.exec(cursor)?.[1]);
    if (!(number === 1 || (number - 1) * size < items.length)) {
      throw new ProtocolError(
        -32602,
        "Invalid cursor. Send a nextCursor as it was given, or none.",
      );
    }
    return {
      items: items.slice((number - 1) * size, number * size),
      more: number * size < items.length ? { nextCursor: `page-${number + 1}` } : {},
    };
  }

  #finalNames(): string {
    return JSON.stringify(this.#toolsAt(Number.POSITIVE_INFINITY).map(({ name }) => name));
  }

  #apply(tools: ServedTool[], { what, name = "", newName = "" }: ToolChange): ServedTool[] {
    if (what === "rename_tool") {
      return tools.map((tool) => (tool.name === name ? { ...tool, name: newName } : tool));
    }
    const others = tools.filter((tool) => tool.name !== name);
    return what === "add_tool"
      ? [...others, this.#reporter(name, "Added during the run.")]
      : others;
  }

  #fill<T>(facet: Facet, items: T[], make: (position: number) => T): T[] {
    const { paging } = this.setup;
    const length = paging?.facet === facet ? Math.max(paging.totalItems - items.length, 0) : 0;
    return [...items, ...Array.from({ length }, (_, index) => make(items.length + index + 1))];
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
