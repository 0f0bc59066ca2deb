import {
  type CallToolResult,
  fromJsonSchema,
  type InputRequiredResult,
  type JsonSchemaValidator,
  type jsonSchemaValidator,
  McpServer,
  type Transport,
} from "@modelcontextprotocol/server";
import { asObject, type JsonObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";
import type { Introduction } from "../../core/upstream-messages.ts";
import { version } from "../../package.json";
import type { Setup } from "../script/setup.ts";
import { renderText } from "../script/template.ts";
import { HANDLERS, type Stock } from "./handlers.ts";
import type { ServedTool } from "./lists.ts";

/** What the SDK's server needs to answer one request. */
export interface ServerOptions extends Stock {
  setup: Pick<Setup, "capabilities" | "cache" | "instructions">;
  legacyRevisions: string[];
  /** The messages that it will be given. Only the tools that they call are registered. */
  messages: unknown[];
  verifyState?(): void;
  call(tool: ServedTool, args: JsonObject): Promise<CallToolResult | InputRequiredResult>;
}

export const SILENT = { debug() {}, warn() {} };

/** A script's schemas may be odd on purpose, so nothing is checked against them. */
const UNCHECKED: jsonSchemaValidator = {
  getValidator<T>(): JsonSchemaValidator<T> {
    // The SDK's interface leaves it to a validator to vouch for the type.
    return (data) => ({ valid: true, data: data as T, errorMessage: undefined });
  },
};

/**
 * It answers one request, has no timer, and is then dropped, so it is not told when its transport
 * closes. Its teardown would make an error and abort a finished handler: a twelfth of a call's time.
 */
class OneRequestServer extends McpServer {
  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    transport.onclose = undefined;
  }
}

/** The official SDK's server, set up for one request. */
export function buildServer(options: ServerOptions): McpServer {
  const { setup, tasks, lists, introduction, verifyState } = options;
  const offered = setup.capabilities
    ? asObject(withPlainNumbers(setup.capabilities))
    : usualCapabilities(introduction);
  const mcp = new OneRequestServer(introduction?.serverInfo ?? { name: "misfire", version }, {
    capabilities: { ...offered, ...tasks?.capabilities },
    extensions: tasks?.extensions,
    ...(setup.cache && { cacheHints: hintsOf(setup.cache) }),
    instructions: setup.instructions
      ? renderText(setup.instructions, options.values)
      : introduction?.instructions,
    supportedProtocolVersions: options.legacyRevisions,
    jsonSchemaValidator: UNCHECKED,
    logger: SILENT,
    ...(verifyState && { requestState: { verify: verifyState } }),
  });
  const messages = options.messages.map(asObject);
  const calls = messages.filter(({ method }) => method === "tools/call");
  for (const name of new Set(calls.map(({ params }) => asObject(params).name))) {
    const tool = offered.tools ? lists.tool(name) : undefined;
    // The SDK keeps its tools in a plain object, where "constructor" would seem to be taken.
    if (tool && !(tool.name in Object.prototype)) registerTool(mcp, tool, options);
  }
  if (calls.length === messages.length) return mcp;
  for (const [capability, serve] of Object.entries(HANDLERS))
    if (offered[capability]) serve(mcp.server, options);
  tasks?.serve?.(mcp.server);
  return mcp;
}

const usualCapabilities = (introduction: Introduction | undefined): JsonObject => ({
  tools: {},
  resources: {},
  prompts: {},
  logging: {},
  ...(introduction?.completes && { completions: {} }),
});

function hintsOf({ ttlMs, scope }: NonNullable<Setup["cache"]>) {
  const hint = { ttlMs, cacheScope: scope };
  return {
    "tools/list": hint,
    "prompts/list": hint,
    "resources/list": hint,
    "resources/templates/list": hint,
    "resources/read": hint,
  };
}

function registerTool(mcp: McpServer, tool: ServedTool, { call, values }: ServerOptions) {
  // The SDK reads the schema for the headers that a call must have, and a channel has none.
  const schema = values.incoming.connection ? {} : (tool.inputSchema ?? {});
  const listed = fromJsonSchema<JsonObject>(schema, UNCHECKED);
  // The JSON Schema is made once, not per call, and zod checks the arguments of our own tools.
  const validate = (tool.input ?? listed)["~standard"].validate;
  const inputSchema = { "~standard": { ...listed["~standard"], validate } };
  mcp.registerTool(tool.name, { inputSchema }, (args) => call(tool, args));
}
