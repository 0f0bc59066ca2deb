import {
  type CallToolResult,
  fromJsonSchema,
  type InputRequiredResult,
  type JsonSchemaValidator,
  type jsonSchemaValidator,
  McpServer,
  ProtocolError,
  ResourceNotFoundError,
  type Transport,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { version } from "../../package.json";
import { asObject, type JsonObject } from "../json.ts";
import type { Values } from "../script/template.ts";
import type { Introduction } from "../upstream/messages.ts";
import { blank } from "./blank.ts";
import { asListed, type Lists, type ServedTool } from "./lists.ts";

/** What the SDK's server needs to answer one request. */
export interface ServerOptions {
  lists: Lists;
  /** Of the user's own server, if that is to do the work. */
  introduction: Introduction | undefined;
  legacyRevisions: string[];
  /** The messages that it will be given. Only the tools that they call are registered. */
  messages: unknown[];
  values: Values;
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

const listParams = z.looseObject({ cursor: z.string().optional() }).optional();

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
  const { lists, introduction, verifyState } = options;
  const mcp = new OneRequestServer(introduction?.serverInfo ?? { name: "misfire", version }, {
    capabilities: {
      tools: {},
      resources: {},
      prompts: {},
      logging: {},
      ...(introduction?.completes && { completions: {} }),
    },
    ...(introduction?.instructions && { instructions: introduction.instructions }),
    supportedProtocolVersions: options.legacyRevisions,
    jsonSchemaValidator: UNCHECKED,
    logger: SILENT,
    ...(verifyState && { requestState: { verify: verifyState } }),
  });
  const messages = options.messages.map(asObject);
  const calls = messages.filter(({ method }) => method === "tools/call");
  for (const name of new Set(calls.map(({ params }) => asObject(params).name))) {
    const tool = lists.tool(name);
    // The SDK keeps its tools in a plain object, where "constructor" would seem to be taken.
    if (tool && !(tool.name in Object.prototype)) registerTool(mcp, tool, options);
  }
  if (calls.length < messages.length) serveLists(mcp, options);
  return mcp;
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

/** `McpServer` would repair or reject odd tools, and cannot page, so the lists are ours. */
function serveLists({ server }: McpServer, { lists, introduction, values }: ServerOptions) {
  server.setRequestHandler("tools/list", { params: listParams }, (params) => {
    const { items, more } = lists.page("tools", lists.tools, params?.cursor);
    return { tools: items.map((tool) => asListed(tool, values)), ...more };
  });
  server.setRequestHandler("resources/list", ({ params }) => {
    const { items, more } = lists.page("resources", lists.all("resources"), params?.cursor);
    return { resources: items, ...more };
  });
  server.setRequestHandler("prompts/list", ({ params }) => {
    const { items, more } = lists.page("prompts", lists.all("prompts"), params?.cursor);
    return { prompts: items, ...more };
  });
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    const resource = lists.resources.find((resource) => resource.uri === uri);
    if (!resource && introduction) return blank({ contents: [] });
    if (!resource) throw new ResourceNotFoundError(uri);
    const text = `This is ${resource.name}, a plain text resource from Misfire.`;
    return { contents: [{ uri, mimeType: resource.mimeType, text }] };
  });
  server.setRequestHandler("prompts/get", ({ params }) => {
    if (!lists.prompts.some(({ name }) => name === params.name)) {
      if (introduction) return blank({ messages: [] });
      throw new ProtocolError(-32602, `Prompt ${params.name} not found`);
    }
    const text = `Write one sentence about ${params.arguments?.topic ?? "testing MCP clients"}.`;
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
  if (!introduction) return;
  server.setRequestHandler("resources/templates/list", () => blank({ resourceTemplates: [] }));
  if (introduction.completes)
    server.setRequestHandler("completion/complete", () => blank({ completion: { values: [] } }));
}
