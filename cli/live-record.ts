import { on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Observation } from "../worker/types.ts";
import type { Api } from "./api.ts";
import { UserError } from "./errors.ts";

/** Proxies drop a silent socket. The server answers these without waking the account. */
const PING_MS = 30_000;
const RECONNECT_MS = 1000;
const MAX_FAILED_OPENINGS = 3;
const CATCH_UP_ROWS = "1000";

/**
 * The newest `backlog` rows, and then each row as it arrives and as it changes. Rows may come
 * more than once. It ends only by throwing, when the server has gone or no longer knows us.
 */
export async function* liveRecord(
  api: Api,
  { backlog, run }: { backlog: number; run?: string | undefined },
): AsyncGenerator<Observation> {
  const newest = async (limit: string) =>
    (await api.observations({ limit, ...(run && { run }) })).reverse();
  const before = await newest(String(backlog || 1));
  if (backlog > 0) yield* before;
  let seen = before.at(-1)?.seq ?? -1;

  for (let failures = 0; failures < MAX_FAILED_OPENINGS; await sleep(RECONNECT_MS)) {
    const { opened, rows, close } = openFeed(api);
    try {
      failures = (await opened) ? 0 : failures + 1;
      // This covers the time without a socket, and its error says why there is none.
      const missed = (await newest(CATCH_UP_ROWS)).filter(({ seq }) => seq > seen);
      for (const source of [missed, rows]) {
        for await (const row of source) {
          seen = Math.max(seen, row.seq);
          if (!run || row.runId === run) yield row;
        }
      }
    } finally {
      close();
    }
  }
  throw new UserError(
    `${api.address.url} answers, but its WebSocket does not open. Let WebSockets through its proxy.`,
  );
}

function openFeed({ address: { url, token } }: Api) {
  const socket = new WebSocket(new URL("/api/observations/live", url.replace(/^http/, "ws")), {
    headers: { authorization: `Bearer ${token}` },
  });
  const messages = on(socket, "message", { close: ["close", "error"] });
  const opened = new Promise<boolean>((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  });
  const pings = setInterval(
    () => socket.readyState === socket.OPEN && socket.send("ping"),
    PING_MS,
  );

  async function* rows(): AsyncGenerator<Observation> {
    for await (const [{ data }] of messages) if (data !== "pong") yield JSON.parse(data);
  }
  const close = () => {
    clearInterval(pings);
    socket.close();
  };
  return { opened, rows: rows(), close };
}
