import {
  isJSONRPCRequest,
  type RequestId,
  SdkError,
  SdkErrorCode,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Fails a request as soon as its stream has ended with no response, and cannot be resumed. The
 * SDK would wait for the timeout. The request is not sent again, since the tool may have run.
 */
export const endedStream: Repair = () => ({
  beforeConnect: ({ transport }) => failWhenStreamEnds(transport),
});

function failWhenStreamEnds(transport: Transport): void {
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
      const text = `The stream ended with no response to ${message.method}, which may have run.`;
      const onRequestStreamEnd = () => reject(new SdkError(SdkErrorCode.ConnectionClosed, text));
      send(message, { ...options, onRequestStreamEnd }).catch(reject);
    }).finally(() => awaited.delete(message.id));
  };
}
