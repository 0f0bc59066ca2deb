import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "./plan.ts";

/** Time enough for the sockets of a closed client to go. */
const REST_MS = 100;
const POLL_MS = 10;

/** Gives a function that waits for the next job, and gives undefined when there is none. */
export function jobsOnStdin(): () => Promise<Job | undefined> {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  return async () => {
    const { done, value } = await lines.next();
    return done ? undefined : JSON.parse(value);
  };
}

/** Whether the client has left no request or timer behind, which could act in the next case. */
export async function comesToRest(): Promise<boolean> {
  for (let waited = 0; waited < REST_MS; waited += POLL_MS) {
    if (process.getActiveResourcesInfo().every((kind) => kind === "PipeWrap")) return true;
    await sleep(POLL_MS);
  }
  return false;
}
