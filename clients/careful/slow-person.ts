import {
  isJSONRPCRequest,
  type RequestId,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/** The limit on a call, however long its person takes. */
const LONGEST_CALL_MS = 60 * 60_000;

/**
 * Stops the timers of calls while a person fills in a form. On a legacy revision the call stays open
 * meanwhile, and the SDK's timer would run on. A question does not say which call it belongs to.
 */
export const slowPerson: Repair = ({ timeoutMs }) => {
  const forms = new Set<RequestId | undefined>();
  const timers = new Set<NodeJS.Timeout>();
  const settle = (id: RequestId | undefined) => {
    if (forms.delete(id)) for (const timer of timers) timer.refresh();
  };
  return {
    beforeConnect({ transport }) {
      for (const id of forms) settle(id);
      const { onmessage } = transport;
      transport.onmessage = (message, extra) => {
        onmessage?.(message, extra);
        if (isJSONRPCRequest(message) && message.method === "elicitation/create")
          forms.add(message.id);
        else if ("method" in message && message.method === "notifications/cancelled")
          settle(Object(message.params).requestId);
      };
      const send = transport.send.bind(transport);
      transport.send = (message, options) => {
        if (!("method" in message)) settle(message.id);
        return send(message, options);
      };
    },
    call: (next) => (client, params, options) => {
      if (client.getProtocolEra() === "modern") return next(client, params, options);
      const { timeout = timeoutMs, signal: given } = options;
      const deadline = new AbortController();
      const timer = setTimeout(() => {
        if (forms.size > 0) return;
        deadline.abort(new SdkError(SdkErrorCode.RequestTimeout, "Request timed out", { timeout }));
      }, timeout);
      timers.add(timer);
      const signal = given ? AbortSignal.any([given, deadline.signal]) : deadline.signal;
      return next(client, params, { ...options, signal, timeout: LONGEST_CALL_MS }).finally(() => {
        clearTimeout(timer);
        timers.delete(timer);
      });
    },
  };
};
