import { specTypeSchemas } from "@modelcontextprotocol/client";
import * as sdk1 from "@modelcontextprotocol/sdk/types.js";

const SDK1_SCHEMAS = { ...sdk1 };

const RESULTS = {
  initialize: "InitializeResult",
  "server/discover": "DiscoverResult",
  "tools/call": "CallToolResult",
  "tools/list": "ListToolsResult",
  "resources/list": "ListResourcesResult",
  "resources/read": "ReadResourceResult",
  "prompts/list": "ListPromptsResult",
  "prompts/get": "GetPromptResult",
};

/** What the official SDK of an era finds wrong with the messages of an exchange. */
export function schemaErrors(exchange, era) {
  const validate = (type, value) => {
    const schema = era === "legacy" ? SDK1_SCHEMAS[`${type}Schema`] : specTypeSchemas[type];
    return (schema["~standard"].validate(value).issues ?? []).map(
      ({ message }) => `${exchange.method}, ${type}: ${message}`,
    );
  };
  const gzipped = exchange.headers["content-encoding"] === "gzip";
  const messages = gzipped ? [exchange.unzipped] : exchange.messages;
  return messages.flatMap((message) => [
    ...validate("JSONRPCMessage", message),
    ...payloadsOf(message, exchange.method).flatMap((pair) => validate(...pair)),
  ]);
}

function payloadsOf({ jsonrpc, id, result, error, ...call }, method) {
  if (call.method) return [[id === undefined ? "ServerNotification" : "ServerRequest", call]];
  if (result?.resultType === "input_required") {
    return Object.values(result.inputRequests ?? {}).map((request) => {
      // The SDK's schema is that of 2025-11-25, where a URL elicitation also has an id.
      const id =
        request.params?.mode === "url" ? { params: { ...request.params, elicitationId: "" } } : {};
      return ["ServerRequest", { ...request, ...id }];
    });
  }
  return result && RESULTS[method] ? [[RESULTS[method], result]] : [];
}
