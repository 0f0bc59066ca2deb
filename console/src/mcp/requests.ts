import type { Revision, Script } from "../../../worker/types.ts";

/** The least that a client must send to do one thing. "Try it" and the curl command share it. */

const MODERN: Revision = "2026-07-28";

/** With these a modern server gives its question as the result. Without, it refuses the call. */
const CAPABILITIES = { elicitation: { form: {}, url: {} }, roots: {}, sampling: {} };

export interface Action {
  method: "tools/call" | "resources/read" | "prompts/get";
  params: { name: string; arguments: Record<string, string> } | { uri: string };
}

export interface Post {
  method: string;
  headers: Record<string, string>;
  body: string;
}

export const toolOf = ({ server }: Script) =>
  (server?.tools && [...server.tools, ...(server.extraTools ?? [])][0]?.name) ??
  (server?.upstream ? "YOUR_TOOL" : "run_configured_test_scenario");

export const toolCall = (script: Script): Action => ({
  method: "tools/call",
  params: { name: toolOf(script), arguments: {} },
});

const newestRevision = ({ server }: Script) => server?.revisions?.toSorted().at(-1) ?? MODERN;

export const needsHandshake = (script: Script) => newestRevision(script) !== MODERN;

/** The posts of one action, in the newest revision that the script serves. */
export function postsFor(script: Script, action: Action, caller: string, times = 1) {
  const revision = newestRevision(script);
  const clientInfo = { name: caller, version: "1.0.0" };
  const { method, params } = action;
  const ids = (first: number) => Array.from({ length: times }, (_, place) => first + place);

  const post = (message: { id?: number; method: string; params?: object }, more = {}): Post => ({
    method: message.method,
    headers: {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      "MCP-Protocol-Version": revision,
      ...more,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });

  if (revision === MODERN) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": revision,
      "io.modelcontextprotocol/clientInfo": clientInfo,
      "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
      progressToken: "progress",
    };
    const name = headerValue("uri" in params ? params.uri : params.name);
    const mirrored = { "Mcp-Method": method, "Mcp-Name": name };
    return ids(1).map((id) => post({ id, method, params: { ...params, _meta } }, mirrored));
  }
  const hello = { protocolVersion: revision, capabilities: {}, clientInfo };
  return [
    post({ id: 1, method: "initialize", params: hello }),
    post({ method: "notifications/initialized" }),
    ...ids(2).map((id) => post({ id, method, params })),
  ];
}

/** The specification's way to put text in a header that could not hold it as it is. */
function headerValue(text: string): string {
  if (/^[!-~]+$/.test(text) && !text.startsWith("=?base64?")) return text;
  return `=?base64?${btoa(String.fromCharCode(...new TextEncoder().encode(text)))}?=`;
}
