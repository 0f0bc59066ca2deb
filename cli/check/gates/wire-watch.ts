import {
  isJSONRPCNotification,
  isSpecType,
  type JSONRPCMessage,
} from "@modelcontextprotocol/client";
import { asObject, type JsonObject, tryParse } from "../../../core/json.ts";
import type { ConnectOptions } from "../../servers/connection.ts";
import { clip } from "../../terminal.ts";

const MAX_QUOTE = 120;
const MAX_KEPT = 5;

const NOTIFICATIONS = new Map<string, (message: unknown) => boolean>([
  ["notifications/progress", isSpecType.ProgressNotification],
  ["notifications/message", isSpecType.LoggingMessageNotification],
  ["notifications/cancelled", isSpecType.CancelledNotification],
  ["notifications/resources/updated", isSpecType.ResourceUpdatedNotification],
]);

/** Looks at all that a server sends, beside the results that a gate asks for. */
export class WireWatch {
  readonly flaws = new Set<string>();
  /** The latest result, before the client has filled in any default. */
  lastResult: JsonObject = {};

  readonly options: Partial<ConnectOptions> = {
    onLine: (line) => {
      const message = tryParse(line);
      // JSON-RPC gives such an error to a request that could not be read, as a probe may be.
      const { id, ...rest } = asObject(message);
      if (!isSpecType.JSONRPCMessage(id === null ? rest : message))
        this.#note("stdout has a line that is no MCP message", line);
    },
    onMessage: (message) => this.#see(message),
    prepare: (client) => {
      client.onerror = ({ name, message }) => {
        if (name === "ZodError" || name === "SyntaxError")
          this.#note("a response has a message that is not JSON-RPC", message.replace(/\s+/g, " "));
      };
    },
  };

  #see(message: JSONRPCMessage) {
    if ("result" in message) this.lastResult = message.result;
    if (isJSONRPCNotification(message) && NOTIFICATIONS.get(message.method)?.(message) === false)
      this.#note(
        `${message.method} does not fit the specification`,
        JSON.stringify(message.params),
      );
  }

  #note(what: string, text = "") {
    if (this.flaws.size < MAX_KEPT) this.flaws.add(`${what}: ${clip(text, MAX_QUOTE)}`);
  }
}
