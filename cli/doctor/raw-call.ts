import { request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { request as httpsRequest } from "node:https";
import { MODERN_REVISION, metaKey } from "../../core/revisions.ts";

/** What came back, with nothing decoded, followed or repaired as fetch would. */
export interface RawResponse {
  /** Undefined if no response began. */
  status?: number | undefined;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** `broken`: the connection ended before the response did. `abandoned`: we hung up. */
  ending: "complete" | "broken" | "abandoned";
  /** Milliseconds from the request, to the headers and to each piece of the body. */
  headersAt?: number;
  piecesAt: number[];
}

/** Neither needs a handshake. */
const REQUESTS = {
  call: {
    revision: "2025-11-25",
    method: "tools/call",
    params: { name: "run_configured_test_scenario", arguments: {} },
  },
  listen: {
    revision: MODERN_REVISION,
    method: "subscriptions/listen",
    params: {
      notifications: { toolsListChanged: true },
      _meta: { [metaKey("protocolVersion")]: MODERN_REVISION, [metaKey("clientCapabilities")]: {} },
    },
  },
};

/** One tool call, or with `listens` one listening stream, on a connection of its own. */
export function rawCall(url: URL, hangUpAfterMs: number, listens = false): Promise<RawResponse> {
  const { revision, method, params } = listens ? REQUESTS.listen : REQUESTS.call;
  const started = performance.now();
  const now = () => performance.now() - started;
  const pieces: Buffer[] = [];
  const seen: Omit<RawResponse, "body" | "ending"> = { headers: {}, piecesAt: [] };
  const signal = AbortSignal.timeout(hangUpAfterMs);

  return new Promise((resolve) => {
    const finish = (complete: boolean) => {
      const early = signal.aborted ? "abandoned" : "broken";
      resolve({ ...seen, body: Buffer.concat(pieces), ending: complete ? "complete" : early });
    };
    (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
      method: "POST",
      agent: false,
      signal,
      headers: {
        accept: "application/json, text/event-stream",
        // As real clients do. It is what tempts an edge to compress, and so to buffer.
        "accept-encoding": "gzip, deflate, br",
        // With "close", the end of the connection could pass for the end of the body.
        connection: "keep-alive",
        "content-type": "application/json",
        "mcp-protocol-version": revision,
        ...(listens && { "mcp-method": method }),
        "user-agent": "misfire-doctor",
      },
    })
      .on("error", () => finish(false))
      .on("response", (response) => {
        Object.assign(seen, {
          status: response.statusCode,
          headers: response.headers,
          headersAt: now(),
        });
        response.on("data", (piece: Buffer) => {
          pieces.push(piece);
          seen.piecesAt.push(now());
        });
        response.on("error", () => {}).on("close", () => finish(response.complete));
      })
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  });
}

export function describeResponse({ status, headers, body, ending, piecesAt }: RawResponse): string {
  if (status === undefined) return ending === "broken" ? "a closed connection" : "no response";
  const encoding = headers["content-encoding"] ?? "identity";
  return [
    `HTTP ${status}`,
    headers["content-type"]?.split(";")[0],
    encoding !== "identity" && encoding,
    `${body.length} bytes in ${piecesAt.length === 1 ? "one piece" : `${piecesAt.length} pieces`}`,
    ending,
  ]
    .filter(Boolean)
    .join(", ");
}
