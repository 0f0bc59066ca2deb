import {
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  type JSONRPCResultResponse,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/client";

/**
 * Lets `mend` change each response to `method` in place, before the SDK validates it. Call this
 * before connecting: the SDK then runs the transport's own `onmessage` ahead of its handler.
 */
export function mendResponses(
  transport: Transport,
  method: string,
  mend: (response: JSONRPCResultResponse) => void,
): void {
  const asked = new Set<RequestId | undefined>();
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (isJSONRPCRequest(message) && message.method === method) asked.add(message.id);
    return send(message, options);
  };
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    onmessage?.(message, extra);
    if ("method" in message || !asked.delete(message.id)) return;
    if (isJSONRPCResultResponse(message)) mend(message);
  };
}
