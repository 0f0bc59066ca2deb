import { setTimeout as sleep } from "node:timers/promises";
import type { Repair } from "./repair.ts";

/** Tells the server that the session is over. The SDK's `close` leaves it there until it expires. */
export const endSession: Repair = ({ timeoutMs }) => ({
  beforeClose: ({ transport }) =>
    Promise.race([transport.terminateSession(), sleep(timeoutMs, undefined, { ref: false })]),
});
