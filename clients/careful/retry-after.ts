import { setTimeout as sleep } from "node:timers/promises";
import { SdkHttpError } from "@modelcontextprotocol/client";
import type { Repair } from "./repair.ts";

/**
 * Holds every request back for as long as a `Retry-After` asks, and then sends the one that got
 * the 429 again, once. The SDK does not read the header.
 */
export const retryAfter: Repair = ({ timeoutMs }) => {
  let notBefore = 0;

  async function wait() {
    // A timer can fire early, and another response can lengthen the wait.
    for (let left = notBefore - Date.now(); left > 0; left = notBefore - Date.now()) {
      if (left > timeoutMs) {
        throw new Error(`The server asked for a wait (HTTP 429 or 503), and ${left} ms are left.`);
      }
      await sleep(left);
    }
  }

  return {
    fetch: (next) => async (url, init) => {
      const response = await next(url, init);
      const value = response.headers.get("retry-after");
      if (value && (response.status === 429 || response.status === 503)) {
        const until = /^\d+$/.test(value) ? Date.now() + Number(value) * 1000 : Date.parse(value);
        if (until > notBefore) notBefore = until;
      }
      return response;
    },
    async around(operation) {
      await wait();
      try {
        return await operation();
      } catch (error) {
        const left = notBefore - Date.now();
        const limited = error instanceof SdkHttpError && error.status === 429;
        if (!limited || left <= 0 || left > timeoutMs) throw error;
        await wait();
        return operation();
      }
    },
  };
};
