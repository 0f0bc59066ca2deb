import { asObject, asString } from "../json.ts";
import { limits } from "../limits.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { abilitiesOf, type Session } from "../protocol/session.ts";
import { clip } from "../record/redact.ts";
import { randomId } from "../seal.ts";
import type { Store } from "../store.ts";

export interface SessionCounters {
  opened: number;
  /** Sessions up to this number are forgotten. */
  forgotten: number;
}

/** A run's legacy sessions. An id reads `number-random`, and the number is its key. */
export class Sessions {
  constructor(
    private readonly store: Store<Session>,
    private readonly counters: SessionCounters,
    private readonly onEnd: (sessionId: string) => void,
  ) {}

  get opened(): number {
    return this.counters.opened;
  }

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

  /** Says whether there was a live session to forget. */
  forgetAll(): boolean {
    const { forgotten, opened } = this.counters;
    this.counters.forgotten = opened;
    return forgotten < opened && this.store.scan().some(([number]) => Number(number) > forgotten);
  }
}
