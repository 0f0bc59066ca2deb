import {
  isJSONRPCRequest,
  isSpecType,
  type RequestId,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Closes the stream of a request that has been cancelled. Before 2026-07-28 the SDK sends the
 * notice, but goes on reading the stream, and resuming it for as long as the server likes.
 */
export const abandonedStream: Repair = () => ({
  beforeConnect({ transport }) {
    if (!(transport instanceof StreamableHTTPClientTransport)) return;
    const streams = new Map<RequestId | undefined, AbortController>();
    const { onmessage } = transport;
    transport.onmessage = (message) => {
      onmessage?.(message);
      if (!("method" in message)) streams.delete(message.id);
    };

    const send = transport.send.bind(transport);
    transport.send = async (message, options) => {
      if (isJSONRPCRequest(message) && !options?.requestSignal) {
        const stream = new AbortController();
        streams.set(message.id, stream);
        return send(message, { ...options, requestSignal: stream.signal }).catch((error) => {
          streams.delete(message.id);
          throw error;
        });
      }
      try {
        await send(message, options);
      } finally {
        // The notice goes first: a server must not take a closed stream for a cancellation.
        if (isSpecType.CancelledNotification(message)) {
          streams.get(message.params.requestId)?.abort();
          streams.delete(message.params.requestId);
        }
      }
    };
  },
});
