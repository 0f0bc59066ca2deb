// The next twenty, which were searched out after the gaps that the first showed had been closed.
import { setTimeout as sleep } from "node:timers/promises";
import { SdkErrorCode } from "@modelcontextprotocol/client";
import {
  bodyOf,
  dropHeader,
  hooks,
  onAnswer,
  onFetch,
  onProvider,
  onSend,
  withhold,
} from "../breaks.js";

const DAY_MS = 86_400_000;
const era = "legacy";
const transport = "stdio";

const onList = (change) => ({
  members: (careful) => ({ list: () => careful.list().then(change) }),
});

/** Fails the whole list if `isRefused` accepts any part of a tool's input schema. */
function refuseSchemas(isRefused, message) {
  const has = (it) => it instanceof Object && (isRefused(it) || Object.values(it).some(has));
  return onList((tools) => {
    if (tools.some(({ inputSchema }) => has(inputSchema))) throw new Error(message);
    return tools;
  });
}

export const SECOND = {
  "invented-version": {
    report: "https://github.com/amd/gaia/issues/2803",
    about: "It asks for the protocol version 1.0.0, which never existed.",
    era,
    ...onSend(({ method, params }) => {
      if (method === "initialize") params.protocolVersion = "1.0.0";
    }),
  },
  "initialized-with-id": {
    report: "https://github.com/shenjingnan/xiaozhi-client/pull/102",
    about: "It sends notifications/initialized as a request, with an id.",
    era,
    ...onSend((message) => {
      if (message.method === "notifications/initialized") message.id = "initialized";
    }),
  },
  "skips-initialized": {
    report: "https://github.com/anthropics/claude-code/issues/1604",
    about: "It never sends notifications/initialized.",
    era,
    ...withhold(({ method }) => method === "notifications/initialized"),
  },
  "skips-initialize": {
    report: "https://github.com/f/mcptools/issues/23",
    about: "It starts a server and asks for its tools, with no handshake.",
    era,
    transport,
    ...hooks({
      beforeConnect({ transport }) {
        const send = transport.send.bind(transport);
        transport.send = async (message, options) => {
          const { method, id, params } = message;
          if (!method?.includes("initialize")) return send(message, options);
          const result = { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo };
          if (method === "initialize") transport.onmessage({ jsonrpc: "2.0", id, result });
        };
      },
    }),
  },
  "own-version-header": {
    report: "https://github.com/anthropics/claude-code/issues/92835",
    about: "Its MCP-Protocol-Version header has its own version, and not the one that was agreed.",
    era,
    ...onFetch((next) => (url, init) => {
      const headers = new Headers(init?.headers);
      if (headers.has("mcp-protocol-version")) headers.set("mcp-protocol-version", "2025-11-25");
      return next(url, { ...init, headers });
    }),
  },
  "omits-version-header": {
    report: "https://github.com/microsoft/vscode/issues/308766",
    about: "It sends no MCP-Protocol-Version header after initialize.",
    era,
    ...dropHeader("mcp-protocol-version"),
  },
  "requires-own-field": {
    report: "https://github.com/openai/codex/issues/3426",
    about: "It requires a field of its own invention in the answer to initialize.",
    era,
    ...onAnswer("initialize", (response) => {
      if (response.result.serverInfo.user_agent) return;
      delete response.result;
      response.error = { code: -32603, message: "The field user_agent is missing." };
    }),
  },
  "array-needs-items": {
    report: "https://github.com/DeusData/codebase-memory-mcp/pull/79",
    about: "It cannot use a server one of whose tools has an array with no items in its schema.",
    ...refuseSchemas(({ type, items }) => type === "array" && !items, "An array needs items."),
  },
  "fails-on-defs": {
    report: "https://github.com/google/adk-python/issues/1055",
    about: "It fails to load any tool when one input schema has $defs.",
    ...refuseSchemas(({ $defs }) => $defs, "The definitions are not valid."),
  },
  "five-tools": {
    report: "https://github.com/Hmbown/Codewhale/issues/1250",
    about: "It offers only the first five tools, in the order of the alphabet.",
    ...onList((tools) => tools.toSorted((a, b) => a.name.localeCompare(b.name)).slice(0, 5)),
  },
  "ignores-list-changed": {
    report: "https://github.com/anthropics/claude-code/issues/13646",
    about: "It does not list the tools again when the server says that they have changed.",
    era,
    members(careful) {
      let tools;
      return { list: async () => (tools ??= await careful.list()) };
    },
  },
  "early-snapshot": {
    report: "https://github.com/NousResearch/hermes-agent/issues/51587",
    about:
      "It connects in the background, and a server that is slow to open never gets its tools in.",
    members(careful) {
      let tools;
      return {
        connect() {
          tools = Promise.race([careful.connect().then(careful.list), sleep(2000, [])]);
          return tools;
        },
        list: () => tools,
      };
    },
  },
  "no-list-timeout": {
    report: "https://github.com/BerriAI/litellm/pull/36675",
    about: "It ignores its timeout while it waits for the list of tools.",
    members: (careful) => ({
      list: async () =>
        (await careful.use((client) => client.listTools(undefined, { timeout: DAY_MS }))).tools,
    }),
  },
  "timeout-not-cancelled": {
    report: "https://github.com/turnstonelabs/turnstone/issues/951",
    about: "When a call times out, it does not tell the server.",
    era,
    ...withhold(({ method }) => method === "notifications/cancelled"),
  },
  "reset-ends-run": {
    report: "https://github.com/agno-agi/agno/issues/5493",
    about: "A connection that breaks during a call raises an error that ends the whole run.",
    era,
    members: (careful) => ({
      call: (...args) =>
        careful.call(...args).catch((error) => {
          if (error.code === SdkErrorCode.ConnectionClosed || error.message === "fetch failed")
            setImmediate(() => Promise.reject(new TypeError("The result has no status.")));
          throw error;
        }),
    }),
  },
  "drops-arguments": {
    report: "https://github.com/microsoft/agent-framework/issues/3807",
    about: "It sends each call with empty arguments.",
    members: (careful) => ({ call: (name) => careful.call(name, {}) }),
  },
  "session-per-call": {
    report: "https://github.com/anthropics/claude-ai-mcp/issues/583",
    about: "It starts a new session for each call, so a server's state is lost between calls.",
    era,
    members: (careful) => ({
      call: (...args) => careful.connect().then(() => careful.call(...args)),
    }),
  },
  "elicitation-without-handler": {
    report: "https://github.com/mastra-ai/mastra/issues/19189",
    about: "It declares elicitation, and answers each with the error -32601.",
    era,
    ...hooks({ beforeConnect: ({ client }) => client.removeRequestHandler("elicitation/create") }),
  },
  "drops-server-requests": {
    report: "https://github.com/agentforce314/clawcodex/pull/526",
    about: "It declares nothing, and silently drops every request that the server sends.",
    era,
    ...onFetch((next) => async (url, init) => {
      const message = bodyOf(init);
      if (message.jsonrpc && !message.method) return new Response(null, { status: 202 });
      if (message.method !== "initialize") return next(url, init);
      message.params.capabilities = {};
      return next(url, { ...init, body: JSON.stringify(message) });
    }),
  },
  "no-resource-parameter": {
    report: "https://github.com/CommandCodeAI/command-code/issues/692",
    about: "Its authorization URL has no resource parameter.",
    ...onProvider((provider) => {
      const redirect = provider.redirectToAuthorization;
      provider.redirectToAuthorization = (url) => {
        url.searchParams.delete("resource");
        return redirect(url);
      };
    }),
  },
};
