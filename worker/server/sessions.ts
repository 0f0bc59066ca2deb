import { asObject, asString, type JsonObject } from "../json.ts";
import { limits } from "../limits.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { MODERN_REVISION } from "../protocol/revisions.ts";
import { clip } from "../record/redact.ts";
import { randomId } from "../seal.ts";
import type { Store } from "../store.ts";

/** The kinds of question that a client has declared it can take. */
export type Abilities = Record<"form" | "url" | "roots" | "sampling", boolean>;

export interface Session {
  id: string;
  revision: string;
  client: string | null;
  abilities: Abilities;
}

export interface SessionCounters {
  opened: number;
  /** Sessions up to this number are forgotten. */
  forgotten: number;
}

/** A capability counts only in the revisions that have it. */
export function abilitiesOf(capabilities: unknown, revision: string = MODERN_REVISION): Abilities {
  const { elicitation, roots, sampling } = asObject(capabilities);
  const modes: JsonObject = asObject(elicitation);
  return {
    // An empty `elicitation` object declares forms.
    form:
      revision >= "2025-06-18" &&
      elicitation !== undefined &&
      ("form" in modes || !("url" in modes)),
    url: revision >= "2025-11-25" && "url" in modes,
    roots: roots !== undefined,
    sampling: sampling !== undefined,
  };
}

/** A run's legacy sessions. An id reads `number-random`, and the number is its key. */
export class Sessions {
  constructor(
    private readonly store: Store<Session>,
    private readonly counters: SessionCounters,
    private readonly onEnd: (sessionId: string) => void,
  ) {}

  open(initialize: Incoming, result: unknown): Session {
    const number = ++this.counters.opened;
    const revision = asString(asObject(result).protocolVersion) ?? "";
    const session = {
      id: `${number}-${randomId(16)}`,
      revision,
      client: initialize.client && clip(initialize.client),
      abilities: abilitiesOf(initialize.params.capabilities, revision),
    };
    this.store.put(String(number), session);
    const oldest = this.store.get(String(number - limits.sessionsPerRun));
    if (oldest) this.end(oldest);
    return session;
  }

  find({ headers, era }: Incoming): Session | undefined {
    const id = era === "legacy" ? headers.get("mcp-session-id") : null;
    const number = Number.parseInt(id ?? "", 10);
    const session = number > this.counters.forgotten ? this.store.get(String(number)) : undefined;
    return session?.id === id ? session : undefined;
  }

  end({ id }: Session): void {
    this.store.delete(String(Number.parseInt(id, 10)));
    this.onEnd(id);
  }

  forgetAll(): void {
    this.counters.forgotten = this.counters.opened;
  }
}
