import {
  isJSONRPCRequest,
  type JSONRPCRequest,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";
import { mendResponses } from "./responses.ts";

/**
 * On 2026-07-28, sends a request once more if its stream broke and it is safe to repeat. It learns
 * of the break from no-answer.ts. Trust a tool's hints in this way only if you trust its server.
 */
export const reissue: Repair = () => {
  const repeatable = new Map<unknown, boolean>();
  const mayRepeat = new WeakSet<object>();
  const isSafe = ({ method, params }: JSONRPCRequest) =>
    method === "tools/call"
      ? repeatable.get(params?.name)
      : /\/(list|read)$|^prompts\/get$/.test(method);
  return {
    beforeConnect({ client, transport }) {
      if (!(transport instanceof StreamableHTTPClientTransport)) return;
      mendResponses(transport, "tools/list", ({ result }) => {
        for (const tool of [result.tools].flat().map(Object)) {
          const { readOnlyHint, idempotentHint } = Object(tool.annotations);
          repeatable.set(tool.name, readOnlyHint === true || idempotentHint === true);
        }
      });
      const send = transport.send.bind(transport);
      transport.send = (message, options) =>
        send(message, options).catch((error) => {
          const broke = error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed;
          const isModern = client.getProtocolEra() === "modern";
          if (broke && isModern && isJSONRPCRequest(message) && isSafe(message))
            mayRepeat.add(error);
          throw error;
        });
    },
    around: (operation) =>
      operation().catch((error) => (mayRepeat.has(error) ? operation() : Promise.reject(error))),
  };
};
