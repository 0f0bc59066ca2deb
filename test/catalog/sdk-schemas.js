import { specTypeSchemas } from "@modelcontextprotocol/client";
import * as sdk1 from "@modelcontextprotocol/sdk/types.js";

const SDK1_SCHEMAS = { ...sdk1 };

const RESULTS = {
  initialize: "InitializeResult",
  "server/discover": "DiscoverResult",
  "tools/call": "CallToolResult",
  "tasks/result": "CallToolResult",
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
  const compressed = (exchange.headers["content-encoding"] ?? "identity") !== "identity";
  const messages = compressed ? [JSON.parse(exchange.decoded)] : exchange.messages;
  return messages.flatMap((message) => [
    ...validate("JSONRPCMessage", message),
    ...payloadsOf(message, exchange.method).flatMap((pair) => validate(...pair)),
  ]);
}

function payloadsOf({ jsonrpc, id, result, error, ...call }, method) {
  // The SDKs list only the notifications of the specification, and a server may add its own.
  if (call.method?.startsWith("notifications/com.")) return [];
  if (call.method) return [[id === undefined ? "ServerNotification" : "ServerRequest", call]];
  if (result?.resultType === "input_required") {
    return Object.values(result.inputRequests ?? {}).map((request) => {
      // The SDK's schema is that of 2025-11-25, where a URL elicitation also has an id.
      const id =
        request.params?.mode === "url" ? { params: { ...request.params, elicitationId: "" } } : {};
      return ["ServerRequest", { ...request, ...id }];
    });
  }
  // The SDK's schemas for its extension are not exported. The careful client's tests parse with them.
  if (result?.resultType === "task") return [];
  if (result?.task) return [["CreateTaskResult", result]];
  return result && RESULTS[method] ? [[RESULTS[method], result]] : [];
}
