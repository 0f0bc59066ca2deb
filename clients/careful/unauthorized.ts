import { AsyncLocalStorage } from "node:async_hooks";
import { UnauthorizedError } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Says that a request got 401, when the sign-in that this began has failed. The SDK reports only
 * its last step, such as a 404 from a registration endpoint whose address it guessed.
 */
export const unauthorized: Repair = () => {
  const operations = new AsyncLocalStorage<{ refused: boolean }>();
  return {
    fetch: (next) => async (url, init) => {
      const response = await next(url, init);
      const operation = operations.getStore();
      // Of all that the transport sends, only MCP's own requests accept a stream.
      const isMcp = new Headers(init?.headers).get("accept")?.includes("text/event-stream");
      if (operation && isMcp && init?.method === "POST")
        operation.refused = response.status === 401;
      return response;
    },
    async around(run) {
      const operation = { refused: false };
      try {
        return await operations.run(operation, run);
      } catch (cause) {
        // An UnauthorizedError asks the application to finish a sign-in.
        if (!operation.refused || cause instanceof UnauthorizedError) throw cause;
        throw new Error("The server answered HTTP 401, and signing in failed.", { cause });
      }
    },
  };
};
