import { SseError } from "@modelcontextprotocol/client";
import type { Connection, Repair } from "./repair.ts";

/**
 * Connects again for the next request, once a stdio process has exited or an HTTP+SSE stream has
 * ended. The SDK stays closed after the one, and after the other goes on with no initialize.
 */
export const lostConnection: Repair = ({ reconnect, timeoutMs }) => {
  let current: Connection | undefined;
  let renewal: Promise<unknown> | undefined;

  return {
    afterConnect(connection) {
      current = connection;
      const { client, transport } = connection;
      const { onerror } = transport;
      transport.onerror = (error) => {
        onerror?.(error);
        // Closing fails the requests whose answers would have come on that stream.
        if (error instanceof SseError) void client.close();
      };
    },
    async beforeClose(connection) {
      if (connection === current) current = undefined;
    },
    async around(operation) {
      if (current && !current.client.transport) {
        // The SDK checks results against the output schemas of its connection's last list.
        renewal ??= reconnect()
          .then(({ client }) => client.listTools(undefined, { timeout: timeoutMs }))
          .finally(() => {
            renewal = undefined;
          });
      }
      await renewal;
      return operation();
    },
  };
};
