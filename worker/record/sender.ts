import type { Era } from "../../core/revisions.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Session } from "../protocol/session.ts";
import { clip } from "./redact.ts";

/** What tells a run's clients apart. Null is unknown, and rules nobody out. */
export interface Sender {
  era: Era | null;
  userAgent: string | null;
  /** The name and version that it declared. */
  name: string | null;
  /** The number of its session or connection, if it has a live one. */
  session: number | null;
  /** How many sessions the run had opened when the request arrived. */
  sessionsOpened: number;
}

export const ANYONE: Sender = {
  era: null,
  userAgent: null,
  name: null,
  session: null,
  sessionsOpened: 0,
};

export function senderOf(
  { era, headers, client, connection }: Incoming,
  session: Session | undefined,
  sessionsOpened: number,
): Sender {
  const id = (connection ?? session)?.id;
  return {
    era,
    userAgent: clip(headers.get("user-agent") ?? ""),
    name: client === null ? (session?.client ?? null) : clip(client),
    session: id ? Number.parseInt(id, 10) : null,
    sessionsOpened,
  };
}

const agree = (a: string | null, b: string | null) => a === null || b === null || a === b;

/**
 * Whether a later request may be from the client that sent an earlier one. A session that was
 * opened in between may be that client's after it reconnected. One that was there already is not.
 */
export function mayBeSame(earlier: Sender, later: Sender): boolean {
  const otherSession =
    earlier.session !== null &&
    later.session !== null &&
    later.session !== earlier.session &&
    later.session <= earlier.sessionsOpened;
  // Most programs on Node share one user agent, so across eras only a name shows the same client.
  const sameName = agree(earlier.era, later.era)
    ? agree(earlier.name, later.name)
    : earlier.name !== null && earlier.name === later.name;
  return !otherSession && sameName && agree(earlier.userAgent, later.userAgent);
}

/** Whether two requests may be of one connection, which has its own ids and its own stream. */
export const mayShareConnection = (earlier: Sender, later: Sender) =>
  earlier.session === later.session && mayBeSame(earlier, later);
