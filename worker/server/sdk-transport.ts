import {
  createMcpHandler,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { asObject } from "../json.ts";
import { type Answer, jsonAnswer } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { messagesIn } from "../protocol/sse.ts";
import { SILENT } from "./sdk-server.ts";
import type { TappedServer } from "./tapped-server.ts";

/** Puts one request through the SDK's own HTTP layer, and gives what comes back as an answer. */

/**
 * Whether a call still runs once its client has gone is the script's decision, so the SDK then
 * gets a copy with no signal. Nor may it try to read a body again, where it is given none.
 */
const requestFor = ({ request, body, httpMethod, headers }: Incoming) =>
  request.signal.aborted || body === undefined
    ? new Request(request.url, { method: httpMethod, headers })
    : request;

export interface ModernEndpoint {
  server: TappedServer;
  handler: ReturnType<typeof createMcpHandler>;
}

export const modernEndpoint = (server: TappedServer): ModernEndpoint => ({
  server,
  handler: createMcpHandler(() => server, { legacy: "reject", keepAliveMs: 0, logger: SILENT }),
});

export async function askModern(
  { server, handler }: ModernEndpoint,
  incoming: Incoming,
  parsedBody: unknown,
) {
  const reply = await server.tap(() => handler.fetch(requestFor(incoming), { parsedBody }));
  if (!(reply instanceof Response)) return jsonAnswer(200, reply);
  if (reply.headers.get("content-type") !== "text/event-stream") return readAnswer(reply);

  // Only `subscriptions/listen` is streamed. Closing the handler at once leaves just its first
  // and last messages, and the run sends the news in between.
  await handler.close();
  const [acknowledgement, closing] = messagesIn(await reply.text());
  return { acknowledgement, closing };
}

export async function askLegacy(server: TappedServer, incoming: Incoming, body: unknown) {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  const post = async (parsedBody: unknown) => {
    await server.connect(transport);
    return transport.handleRequest(requestFor(incoming), { parsedBody });
  };
  if (Array.isArray(body)) return readAnswer(await post(withoutOwnCancellations(body)));
  const reply = await server.tap(() => post(body));
  return reply instanceof Response ? readAnswer(reply) : jsonAnswer(200, reply);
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
    ...(text !== "" && { body: { json: JSON.parse(text) } }),
  };
}
