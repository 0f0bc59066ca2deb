import {
  type FetchLike,
  isJSONRPCRequest,
  isJsonContentType,
  type RequestId,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Fails a request as soon as its HTTP response has ended with no answer in it, and cannot be
 * resumed. The SDK would wait for the timeout. It is not sent again, since the tool may have run.
 */
export const noAnswer: Repair = () => ({
  beforeConnect({ transport }) {
    if (transport instanceof StreamableHTTPClientTransport) failWhenStreamEnds(transport);
  },
  fetch: failWithoutStream,
});

export function failWhenStreamEnds(transport: Transport): void {
  const awaited = new Map<RequestId | undefined, () => void>();
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    onmessage?.(message, extra);
    if (!("method" in message)) awaited.get(message.id)?.();
  };

  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    // A subscription watches for the end by itself.
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return send(message, options);
    // The SDK does not wait for this promise, but fails the request if it is rejected.
    return new Promise<void>((answered, reject) => {
      awaited.set(message.id, answered);
      options?.requestSignal?.addEventListener("abort", () => answered());
      const text = `The stream ended with no response to ${message.method}, which may have run.`;
      const onRequestStreamEnd = () => reject(new SdkError(SdkErrorCode.ConnectionClosed, text));
      send(message, { ...options, onRequestStreamEnd }).catch(reject);
    }).finally(() => awaited.delete(message.id));
  };
}

/** After a 202, or JSON with another id, nothing more can come. */
export function failWithoutStream(next: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await next(url, init);
    const isJson = isJsonContentType(new Headers(init?.headers).get("content-type"));
    const request: unknown = isJson && typeof init?.body === "string" && JSON.parse(init.body);
    if (!response.ok || !isJSONRPCRequest(request)) return response;

    if (response.status === 202) {
      await response.body?.cancel();
      throw new Error(`The server gave HTTP 202 to ${request.method}, and no response.`);
    }
    if (!isJsonContentType(response.headers.get("content-type"))) return response;
    const text = await response.text();
    const ids = [JSON.parse(text)].flat().map((message) => message?.id);
    if (ids.includes(request.id)) return new Response(text, response);
    const sent = JSON.stringify(request.id);
    throw new Error(
      `The response to ${request.method} lacks its id, ${sent}: ${text.slice(0, 500)}`,
    );
  };
}
