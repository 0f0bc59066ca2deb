import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import { FACETS, type Facet } from "../../core/facets.ts";
import type { Connection } from "../servers/connection.ts";

const LISTEN_MS = 2000;
const PAUSE_MS = 1000;

export function hearChanges(client: Client, onChanged: (facet: Facet) => void): void {
  for (const facet of FACETS)
    client.setNotificationHandler(`notifications/${facet}/list_changed`, () => onChanged(facet));
}

/**
 * A modern server tells of changes only on a stream that it is asked for, so one is kept open while
 * the connection lasts. Without it the tools still work, and each list is fetched afresh.
 */
export async function listenForChanges(connection: Connection): Promise<void> {
  const { client } = connection;
  const changing = FACETS.filter((facet) => client.getServerCapabilities()?.[facet]?.listChanged);
  if (!connection.isModern || changing.length === 0) return;
  const filter = Object.fromEntries(changing.map((facet) => [`${facet}ListChanged`, true]));
  const listen = () => client.listen(filter, { timeout: LISTEN_MS }).catch(() => undefined);

  async function keepOpen(first: Awaited<ReturnType<typeof listen>>) {
    for (let stream = first; ; stream = await listen()) {
      await stream?.closed;
      await sleep(PAUSE_MS, undefined, { ref: false });
      if (!client.transport) return;
    }
  }
  const first = await listen();
  if (first) void keepOpen(first);
}
