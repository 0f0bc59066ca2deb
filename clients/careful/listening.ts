import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ClientOptions } from "@modelcontextprotocol/client";
import type { Host, Repair } from "./repair.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/**
 * Listens for changes to the tools in the background, with backoff. On 2026-07-28 the SDK's
 * `listChanged` makes `connect` wait for the stream, and never opens it again once it has closed.
 * On a legacy revision it opens the stream again after one second, however often that has ended.
 */
export const listening: Repair = (host) => {
  let wanted: NonNullable<ClientOptions["listChanged"]>["tools"];
  let [failures, openedAt] = [0, 0];
  return {
    fetch: (next) => async (url, init) => {
      const headers = new Headers(init?.headers);
      const listens = init?.method === "GET" && headers.has("mcp-session-id");
      if (!listens || headers.has("last-event-id")) return next(url, init);
      failures = Date.now() - openedAt > 2 * LONGEST_PAUSE_MS ? 0 : failures + 1;
      if (failures > 1) await pause(failures - 2);
      openedAt = Date.now();
      return next(url, init);
    },
    beforeConnect() {
      openedAt = 0;
    },
    options({ listChanged, ...options }) {
      wanted = listChanged?.tools;
      return { ...options, listChanged: { ...listChanged, tools: undefined } };
    },
    afterConnect({ client }) {
      const onChanged = wanted?.onChanged;
      if (!onChanged || !client.getServerCapabilities()?.tools?.listChanged) return;
      const refresh = throttled(async () => {
        if (!client.transport) return;
        await client.listTools(undefined, { timeout: host.timeoutMs, cacheMode: "refresh" }).then(
          ({ tools }) => onChanged(null, tools),
          (error) => onChanged(error, null),
        );
      });
      client.setNotificationHandler("notifications/tools/list_changed", refresh);
      if (client.getProtocolEra() === "modern") void keepListening(client, host, refresh);
    },
  };
};

async function keepListening(client: Client, { timeoutMs, warn }: Host, refresh: () => void) {
  for (let failures = 0, missed = false; client.transport; failures++, missed = true) {
    const started = Date.now();
    try {
      const { closed } = await client.listen({ toolsListChanged: true }, { timeout: timeoutMs });
      if (missed) refresh();
      await closed;
    } catch (error) {
      if (client.transport) warn(`Changes to the tools may be missed: ${error}`);
    }
    if (Date.now() - started > LONGEST_PAUSE_MS) failures = 0;
    await pause(failures);
  }
}

/** Runs `work` at once, and again if it is asked meanwhile, with pauses that grow while that lasts. */
function throttled(work: () => Promise<void>): () => Promise<void> {
  let running = false;
  let due = false;
  return async () => {
    due = true;
    if (running) return;
    running = true;
    for (let round = 0; due; round++) {
      due = false;
      await work();
      await pause(round);
    }
    running = false;
  };
}

function pause(round: number): Promise<void> {
  return sleep(Math.min(FIRST_PAUSE_MS * 2 ** round, LONGEST_PAUSE_MS), undefined, { ref: false });
}
