import type { JsonObject } from "../../core/json.ts";
import type { MistakeCode } from "../../core/mistakes.ts";
import type { Outcome } from "../../core/observation.ts";
import { MODERN_REVISION } from "../../core/revisions.ts";
import type { Delivery } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";

/** The mistakes of one row. It holds nothing of the request, so a watcher may keep it. */
export interface RowMistakes {
  add(code: MistakeCode): void;
  /** For "never sent": POSTs overtake each other, so what was missing may yet arrive. */
  retract(code: MistakeCode): void;
}

export interface Watched {
  incoming: Incoming;
  session: Session | undefined;
  /** It came to an isolated run's own URL, so its client has no past in an earlier run. */
  ownUrl: boolean;
  mistakes: RowMistakes;
}

/** What a request was given. */
export interface Answered {
  outcome: Outcome;
  errorCode: number | null;
  delivery: Delivery;
  /** The JSON of the response, as a client would read it. */
  response: JsonObject;
  faulted: boolean;
  hungUp: boolean;
}

/** Looks at a run's requests for one family of mistakes. It never changes an answer. */
export interface Watcher {
  arrived?(request: Watched): void;
  gaveUp?(request: Watched, how: "hang_up" | "notice"): void;
  answered?(request: Watched, answer: Answered): void;
}

/** What the watchers of a run know of it. */
export interface RunView {
  /**
   * Whether all that the run has sent is known. It is not after a restart, or once a response was
   * so malformed that there is no telling what a lenient client made of it.
   */
  complete: boolean;
  /** An effect has struck some request, which can excuse what follows. */
  faulted: boolean;
}

/**
 * A legacy client may echo a future revision that a script offered it, or name the modern one as
 * it initializes. Neither makes it subject to the modern rules.
 */
export const speaksModern = ({ revision, method }: Incoming) =>
  revision === MODERN_REVISION && method !== "initialize";

/** Watchers remember in memory only, so each of their maps has a bound. Says if one was lost. */
export function remember<K, V>(map: Map<K, V>, key: K, value: V, bound: number): boolean {
  map.set(key, value);
  const [oldest] = map.keys();
  return map.size > bound && oldest !== undefined && map.delete(oldest);
}
