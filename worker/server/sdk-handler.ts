import {
  createMcpHandler,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { asObject, asString } from "../../core/json.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import type { Answer } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { messagesIn } from "../protocol/sse.ts";
import { SILENT } from "./sdk-server.ts";
import { restoreContent } from "./written-content.ts";

/** Puts one request through the SDK's own HTTP layer, and gives what comes back as an answer. */

/**
 * Whether a call still runs once its client has gone is the script's decision, so the SDK then
 * gets a copy with no signal. Nor may it try to read a body again, where it is given none.
 */
function requestFor(incoming: Incoming): Request {
  const { request, body, httpMethod, connection } = incoming;
  if (!connection && !request.signal.aborted && body !== undefined) return request;
  const headers = connection ? headersFor(incoming) : incoming.headers;
  return new Request(request.url, { method: httpMethod, headers });
}

/** Those that Streamable HTTP would mirror from a message that came on a channel. */
function headersFor({ era, revision, method, params, ...incoming }: Incoming): Headers {
  const name = method?.startsWith("tasks/") ? asString(params.taskId) : incoming.name;
  const base64 = (text: string) => `=?base64?${new TextEncoder().encode(text).toBase64()}?=`;
  const fits = (text: string | null): text is string => /^[!-~]+$/.test(text ?? "");
  return new Headers({
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    ...(era === "modern" && {
      ...(fits(revision) && { "mcp-protocol-version": revision }),
      ...(fits(method) && { "mcp-method": method }),
      ...(name !== null && { "mcp-name": base64(name) }),
    }),
  });
}

export async function askModern(server: McpServer, incoming: Incoming) {
  const handler = createMcpHandler(() => server, {
    legacy: "reject",
    keepAliveMs: 0,
    logger: SILENT,
  });
  const reply = await handler.fetch(requestFor(incoming), { parsedBody: incoming.body });
  if (reply.headers.get("content-type") !== "text/event-stream") return readAnswer(reply);

  // Only `subscriptions/listen` is streamed. Closing the handler at once leaves just its first
  // and last messages, and the run sends the news in between.
  await handler.close();
  const [acknowledgement, closing] = messagesIn(await reply.text());
  return { acknowledgement, closing };
}

export async function askLegacy(server: McpServer, incoming: Incoming): Promise<Answer> {
  const { body } = incoming;
  const parsedBody = Array.isArray(body) ? withoutOwnCancellations(body) : body;
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return readAnswer(await transport.handleRequest(requestFor(incoming), { parsedBody }));
}

/** The SDK would wait for ever for the response to a request that its own batch cancels. */
function withoutOwnCancellations(batch: unknown[]): unknown[] {
  const ids = new Set<unknown>(batch.flatMap((message) => asObject(message).id ?? []));
  return batch.filter((message) => {
    const { id, method, params } = asObject(message);
    const cancels = id === undefined && method === "notifications/cancelled";
    return !(cancels && ids.has(asObject(params).requestId));
  });
}

async function readAnswer(response: Response): Promise<Answer> {
  const text = await response.text();
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    ...(text !== "" && { body: { json: restoreContent(parseAsWritten(text)) } }),
  };
}
