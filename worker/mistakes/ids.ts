import { type Incoming, isListening, isRequestId, type RequestId } from "../protocol/incoming.ts";
import { OWN_ID_PREFIX } from "../protocol/notifications.ts";
import {
  type Answered,
  type RowMistakes,
  type RunView,
  remember,
  type Watched,
  type Watcher,
} from "./watcher.ts";

const CLIENTS_KEPT = 50;
const IDS_KEPT = 1000;
const LONGEST_ID = 128;
/** A request that ended otherwise may not have been seen, so a transport may send it again as it is. */
const USES_UP_ID = new Set(["result", "tool_error", "rpc_error"]);

/** One legacy client's requests, since its initialize. */
interface Client {
  /** Each id that it has sent, and whether that is used up. */
  ids: Map<RequestId, boolean>;
  /** Some ids are not among them. */
  forgotten: boolean;
  progressTokens: Set<unknown>;
  /** Cancellations of ids that have not been seen, which may yet arrive. */
  early: Map<RequestId, RowMistakes>;
  cancelled: Map<RequestId, true>;
  hungUp: Map<RequestId, RowMistakes>;
}

/**
 * Ids, progress tokens and cancellations of legacy clients. Two clients may well use the same id,
 * so these are judged in a session only. A hang-up is also judged where a run has had one client.
 */
export class IdWatcher implements Watcher {
  readonly #sessions = new Map<string, Client>();
  #sole: Client | undefined;
  #openings = 0;

  constructor(
    private readonly run: RunView,
    /** The script sends requests under ids of its own choice. */
    private readonly scriptChoosesIds: boolean,
  ) {}

  arrived(request: Watched): void {
    const { incoming, session, mistakes } = request;
    const { kind, method, id, params } = incoming;
    if (kind === "response" && this.#isStray(incoming)) mistakes.add("stray_response");
    if (method === "initialize" && ++this.#openings > 1) this.#sole = undefined;
    const client = this.#clientOf(request);
    if (!client) return;

    if (method === "notifications/cancelled" && isRequestId(params.requestId)) {
      cancellation(client, params.requestId, session && mistakes);
    } else if (kind === "resume") {
      client.hungUp.clear();
    } else if (kind === "request" && id !== null) {
      // A client that was killed hangs up too, so only one that carries on has left out its notice.
      for (const row of client.hungUp.values()) row.add("silent_hang_up");
      if (session) requestInSession(client, id, request);
    }
  }

  gaveUp(request: Watched, how: "hang_up" | "notice"): void {
    const { incoming, mistakes } = request;
    const client = this.#clientOf(request);
    client?.progressTokens.delete(incoming.meta.progressToken);
    const { id } = incoming;
    if (!client || how === "notice" || id === null || isListening(incoming)) return;
    if (!client.cancelled.has(id)) remember(client.hungUp, id, mistakes, IDS_KEPT);
  }

  answered(request: Watched, { outcome, delivery }: Answered): void {
    const { id, method, meta } = request.incoming;
    if (method === "initialize" && outcome === "result" && id !== null) {
      const sessionId = request.incoming.connection?.id ?? delivery.headers["mcp-session-id"];
      if (sessionId) remember(this.#sessions, sessionId, newClient(id), CLIENTS_KEPT);
      else if (this.#openings === 1 && request.ownUrl && this.run.complete)
        this.#sole = newClient(id);
      return;
    }
    const client = this.#clientOf(request);
    client?.progressTokens.delete(meta.progressToken);
    if (id !== null && client?.ids.has(id) && request.incoming.kind === "request") {
      client.ids.set(id, USES_UP_ID.has(outcome));
    }
  }

  #clientOf({ incoming, session }: Watched): Client | undefined {
    if (incoming.era === "modern" || incoming.method === "initialize") return undefined;
    return session ? this.#sessions.get(session.id) : this.#sole;
  }

  /** An error with no id is the right reply to a message that could not be read. */
  #isStray({ era, id }: Incoming): boolean {
    const mayBeOurs = this.scriptChoosesIds || id === null || String(id).startsWith(OWN_ID_PREFIX);
    return era === "legacy" && !mayBeOurs;
  }
}

const newClient = (initializeId: RequestId): Client => ({
  ids: new Map([[initializeId, true]]),
  forgotten: false,
  progressTokens: new Set(),
  early: new Map(),
  cancelled: new Map(),
  hungUp: new Map(),
});

/** `mistakes` are those of the notice, where its client's ids are known. */
function cancellation(client: Client, id: RequestId, mistakes: RowMistakes | undefined) {
  if (String(id).length > LONGEST_ID) return;
  remember(client.cancelled, id, true, IDS_KEPT);
  client.hungUp.get(id)?.retract("silent_hang_up");
  client.hungUp.delete(id);
  if (!mistakes || client.forgotten || client.ids.has(id)) return;
  mistakes.add("cancelled_unknown_id");
  remember(client.early, id, mistakes, IDS_KEPT);
}

function requestInSession(client: Client, id: RequestId, { incoming, mistakes }: Watched) {
  if (client.ids.get(id)) mistakes.add("reused_id");
  client.forgotten =
    String(id).length > LONGEST_ID || remember(client.ids, id, true, IDS_KEPT) || client.forgotten;
  client.early.get(id)?.retract("cancelled_unknown_id");

  const { progressToken } = incoming.meta;
  if (progressToken === undefined) return;
  if (client.progressTokens.has(progressToken)) mistakes.add("bad_progress_token");
  client.progressTokens.add(progressToken);
}
