import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/** Tells the server that the session is over. The SDK's `close` leaves it there until it expires. */
export const endSession: Repair = ({ timeoutMs }) => ({
  async beforeClose({ transport }) {
    if (!(transport instanceof StreamableHTTPClientTransport)) return;
    await Promise.race([transport.terminateSession(), sleep(timeoutMs, undefined, { ref: false })]);
  },
});
