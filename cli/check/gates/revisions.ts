import { MODERN_REVISION, REVISIONS } from "../../reference/client.ts";
import { Connection, type ConnectOptions, NotConnected } from "../../servers/connection.ts";
import { timeoutOf } from "../bar.ts";
import type { GateOf } from "./config.ts";

/** Beside twice its time for `initialize`, a server gets this long to show that it is modern too. */
const DISCOVER_MS = 2000;

export interface Opening {
  /** The one that was agreed on, or else asked for. */
  revision: string;
  durationMs: number;
  failure?: NotConnected;
}

/**
 * Connects in each revision that the check names, one after the other. With none named, those are
 * the ones that the server claims: that of its answer to `initialize`, and all in `server/discover`.
 */
export async function inEachRevision(
  check: GateOf<"smoke" | "conformance">,
  options: Partial<ConnectOptions>,
  work: (connection: Connection, revision: string) => Promise<void>,
): Promise<{ openings: Opening[]; notes: string[] }> {
  let discovered: readonly string[] = [];
  const visit = async (protocol: string, timeoutMs = timeoutOf(check)): Promise<Opening> => {
    const started = performance.now();
    const opened = await Connection.open(check.server, { ...options, protocol, timeoutMs }).catch(
      (error) => (error instanceof NotConnected ? error : Promise.reject(error)),
    );
    const durationMs = Math.round(performance.now() - started);
    if (opened instanceof NotConnected) return { revision: protocol, durationMs, failure: opened };
    const revision = opened.client.getNegotiatedProtocolVersion() ?? protocol;
    discovered = opened.client.getDiscoverResult()?.supportedVersions ?? discovered;
    await work(opened, revision).finally(() => opened.close());
    return { revision, durationMs };
  };
  const visitAll = async (revisions: readonly string[]) => {
    const openings: Opening[] = [];
    for (const revision of revisions) openings.push(await visit(revision));
    return openings;
  };
  if (check.protocol) return { openings: await visitAll(check.protocol), notes: [] };

  const legacy = await visit("legacy");
  const patience = legacy.failure ? Number.POSITIVE_INFINITY : 2 * legacy.durationMs + DISCOVER_MS;
  const modern = await visit(MODERN_REVISION, Math.min(patience, timeoutOf(check)));
  const working = [legacy, modern].filter(({ failure }) => !failure);
  if (working.length === 0) return { openings: [{ ...legacy, revision: "either era" }], notes: [] };
  const others = REVISIONS.filter(
    (it) => discovered.includes(it) && !working.some(({ revision }) => revision === it),
  );
  const openings = [...working, ...(await visitAll(others))];
  const spoken = openings.filter(({ failure }) => !failure).map(({ revision }) => revision);
  return {
    openings,
    notes: [`It speaks ${spoken.join(", ")}. To hold it to others, give protocol.`],
  };
}
