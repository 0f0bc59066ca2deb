import { asObject, asString, type JsonObject } from "../../core/json.ts";
import type { Connection } from "../protocol/connection.ts";
import { type Incoming, needsOpening } from "../protocol/incoming.ts";
import { valueAt } from "../script/pointer.ts";
import {
  type Answered,
  type RowMistakes,
  type RunView,
  remember,
  type Watched,
  type Watcher,
} from "./watcher.ts";

const OPENINGS_KEPT = 200;
const VERSION_HEADER_SINCE = "2025-06-18";
/** The capability that a method needs, where the healthy server lacks it or a script may. */
const CAPABILITIES: [method: RegExp, pointer: string][] = [
  [/^resources\/(un)?subscribe$/, "/resources/subscribe"],
  [/^completion\//, "/completions"],
  [/^tasks\//, "/tasks"],
  [/^tools\//, "/tools"],
  [/^resources\//, "/resources"],
  [/^prompts\//, "/prompts"],
];

/** What the result of initialize gave one session, or the sessionless clients of one user agent. */
interface Opening {
  /** The oldest, where there were several. */
  revision: string;
  capabilities: JsonObject;
  acknowledged: boolean;
  /** The row that was marked for coming with no notifications/initialized before it. */
  marked?: RowMistakes;
}

const userAgentOf = ({ headers }: Incoming) => `agent ${headers.get("user-agent")}`;
const keyOf = (incoming: Incoming) =>
  incoming.connection?.id ?? incoming.headers.get("mcp-session-id") ?? userAgentOf(incoming);

/** The legacy lifecycle: initialize, what it agreed on, and the session that it gave. */
export class OpeningWatcher implements Watcher {
  readonly #openings = new Map<string, Opening>();
  /** User agents that have been given a session, and ids of sessions that have been given 404. */
  readonly #told = new Map<string, true>();
  /** The connections that have sent initialize. */
  readonly #asked = new Map<string, true>();
  #progress: "none" | "asked" | "answered" = "none";

  constructor(private readonly run: RunView) {}

  arrived(request: Watched): void {
    const { kind, era, connection, lostChannel } = request.incoming;
    if (era === "modern" || lostChannel || ["oauth", "malformed", "process"].includes(kind)) return;
    if (connection) this.#arrivedOn(connection, request);
    else this.#arrivedOverHttp(request);
  }

  #arrivedOverHttp(request: Watched) {
    const { incoming, mistakes, ownUrl } = request;
    const { kind, method, headers } = incoming;
    const sessionId = headers.get("mcp-session-id");
    if (method === "initialize") {
      if (this.#progress === "none") this.#progress = "asked";
      if (sessionId !== null && this.#told.has(sessionId)) mistakes.add("stale_session_id");
      return;
    }
    if (needsOpening(incoming)) {
      if (sessionId === null && ownUrl && this.#told.has(userAgentOf(incoming)))
        mistakes.add("missing_session_id");
      if (kind === "request" && ownUrl && this.run.complete && this.#progress !== "answered") {
        mistakes.add(this.#progress === "none" ? "no_initialize" : "early_request");
      }
    }
    // Some clients open their stream as they initialize, and with no session it may be anyone's.
    const opening =
      sessionId !== null || incoming.httpMethod === "POST"
        ? this.#openings.get(keyOf(incoming))
        : undefined;
    if (opening) holdToOpening(request, opening);
  }

  gaveUp({ incoming, mistakes }: Watched, how: "hang_up" | "notice"): void {
    if (how === "notice" && incoming.method === "initialize") mistakes.add("cancelled_initialize");
  }

  answered({ incoming }: Watched, { outcome, delivery, response }: Answered): void {
    const sent = incoming.headers.get("mcp-session-id");
    if (sent !== null && delivery.status === 404) remember(this.#told, sent, true, OPENINGS_KEPT);
    if (incoming.method !== "initialize") return;
    this.#progress = "answered";
    if (outcome !== "result") return;

    const result = asObject(response.result);
    const given = delivery.headers["mcp-session-id"];
    if (given) remember(this.#told, userAgentOf(incoming), true, OPENINGS_KEPT);
    const key = incoming.connection?.id ?? given ?? userAgentOf(incoming);
    const before = this.#openings.get(key);
    const revision = asString(result.protocolVersion) ?? "";
    const opening = {
      acknowledged: false,
      ...before,
      revision: before && before.revision < revision ? before.revision : revision,
      capabilities: asObject(result.capabilities),
    };
    remember(this.#openings, key, opening, OPENINGS_KEPT);
  }

  /** A connection is one client's from its first message, so there is no doubt of its past. */
  #arrivedOn({ id, session }: Connection, request: Watched) {
    const { incoming, mistakes } = request;
    if (incoming.method === "initialize") remember(this.#asked, id, true, OPENINGS_KEPT);
    else if (!session && incoming.kind === "request" && needsOpening(incoming))
      mistakes.add(this.#asked.has(id) ? "early_request" : "no_initialize");
    const opening = this.#openings.get(id);
    if (opening) holdToOpening(request, opening);
  }
}

function holdToOpening({ incoming, session, mistakes }: Watched, opening: Opening) {
  const { kind, method, headers, params } = incoming;
  const version = headers.get("mcp-protocol-version");
  // A ping may come before the answer to initialize, when the client has no version to name.
  // With no session, any reply may be of another opening that has got no further.
  const isEarlyReply = kind === "response" && !(opening.acknowledged && session);
  if (opening.revision >= VERSION_HEADER_SINCE && !incoming.connection && !isEarlyReply) {
    if (version === null) mistakes.add("missing_version_header");
    else if (session && version !== opening.revision) mistakes.add("wrong_version_header");
  }

  if (method === "notifications/initialized") {
    opening.acknowledged = true;
    opening.marked?.retract("never_initialized");
  }
  if (kind !== "request" || method === null || !needsOpening(incoming)) return;
  if (!opening.acknowledged && !opening.marked) {
    opening.marked = mistakes;
    mistakes.add("never_initialized");
  }

  const needed = params.task
    ? "/tasks"
    : CAPABILITIES.find(([pattern]) => pattern.test(method))?.[1];
  if (needed && !valueAt(opening.capabilities, needed)) mistakes.add("unoffered_capability");
}
