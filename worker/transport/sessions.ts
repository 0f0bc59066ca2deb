import { limits } from "../../core/limits.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { type Session, sessionOf } from "../protocol/session.ts";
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

  /** An id for a session, or for a connection that keeps its own. */
  nextId(): string {
    const number = ++this.counters.opened;
    const oldest = this.store.get(String(number - limits.sessionsPerRun));
    if (oldest) this.end(oldest);
    return `${number}-${randomId(16)}`;
  }

  open(initialize: Incoming, result: unknown): Session {
    const client = initialize.client && clip(initialize.client);
    const session = sessionOf(this.nextId(), client, initialize, result);
    this.store.put(String(this.counters.opened), session);
    return session;
  }

  find({ headers, era, connection }: Incoming): Session | undefined {
    if (era !== "legacy") return undefined;
    if (connection) return connection.session;
    const id = headers.get("mcp-session-id");
    const number = Number.parseInt(id ?? "", 10);
    const session = number > this.counters.forgotten ? this.store.get(String(number)) : undefined;
    return session?.id === id ? session : undefined;
  }

  all(): IteratorObject<Session> {
    return this.store.scan().map(([, session]) => session);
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
