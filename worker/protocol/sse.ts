import { createParser } from "eventsource-parser";
import { tryParse } from "../../core/json.ts";

/** The JSON of each message event in a whole SSE body. It is undefined where an event has none. */
export function messagesIn(text: string): unknown[] {
  const messages: unknown[] = [];
  createParser({
    onEvent({ event = "message", data }) {
      if (event === "message") messages.push(tryParse(data));
    },
  }).feed(text);
  return messages;
}

/** The stream that an event id of ours belongs to. An id reads `stream.position`. */
export const streamOf = (eventId: string) => eventId.split(".", 1).join();
