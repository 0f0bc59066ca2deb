/** Finds the revisions that a server speaks, and holds a conversation in each. */

import { FIRST_REVISION, MODERN_REVISION } from "../../../core/revisions.ts";
import { NO_HANDSHAKE } from "../requirements/lifecycle.ts";
import { findingOf } from "../requirements/requirement.ts";
import { type Conversation, HANDSHAKE_REVISIONS } from "../wire/conversation.ts";
import { type Audit, notLetIn } from "./audit.ts";

/** Beside twice its time for `initialize`, a server gets this long to show that it is modern too. */
const DISCOVER_MS = 2000;
export const NO_CONNECTION = "no connection";

export interface Visit {
  /** The server must speak each of these. With none, it must speak some revision. */
  protocol: readonly string[] | undefined;
  /** Which of the revisions that it speaks to visit, if none is named. */
  scope: "all" | "each era" | "one";
  work(conversation: Conversation): Promise<void>;
  /** For the conversation that did not open, before that is reported. */
  ifRefused?(conversation: Conversation): Promise<void>;
}

export async function inEachRevision(audit: Audit, visit: Visit): Promise<void> {
  const { protocol, scope, work } = visit;
  const spoken: string[] = [];
  const refused: Conversation[] = [];
  let patience: number | undefined;
  for (const asked of protocol ?? [...HANDSHAKE_REVISIONS, MODERN_REVISION]) {
    if (!protocol && !isWorthAsking(asked, scope, spoken, refused)) continue;
    const conversation = audit.converse(asked);
    audit.show(`${asked} connecting`);
    try {
      // A legacy server on stdio may say nothing to `server/discover`.
      const isGuess = asked === MODERN_REVISION && !protocol && conversation.transport === "stdio";
      const { isOpen, revision, opening } = await conversation.open({
        listenMs: isGuess ? patience : undefined,
      });
      const durationMs = opening?.durationMs ?? 0;
      if (!isOpen || (protocol && revision !== asked)) refused.push(conversation);
      else if (!spoken.includes(revision)) {
        patience ??= 2 * durationMs + DISCOVER_MS;
        spoken.push(revision);
        audit.record(`${revision} handshake`, [], { observed: "connected", durationMs });
        await work(conversation);
      }
    } finally {
      await conversation.close();
    }
  }
  if (!protocol && spoken.length > 0) audit.notes.add(`Checked in ${spoken.join(", ")}.`);

  const blamed = spoken.length > 0 ? refused.filter(botchedHandshake) : refused.slice(0, 1);
  const owed = protocol ? refused : blamed;
  for (const conversation of owed) {
    await visit.ifRefused?.(conversation);
    reportRefusal(audit, conversation, {
      wasNamed: protocol !== undefined,
      wasFound: spoken.length > 0,
    });
  }
}

function isWorthAsking(
  asked: string,
  scope: Visit["scope"],
  spoken: string[],
  refused: Conversation[],
): boolean {
  if (asked === MODERN_REVISION) return scope !== "one" || spoken.length === 0;
  if (spoken.includes(asked) || refused.some(({ noAnswer }) => noAnswer)) return false;
  // A server offers its newest revision if it lacks the one asked for, so the first is a last resort.
  return spoken.length === 0 || (scope === "all" && asked !== FIRST_REVISION);
}

/** A server may refuse a revision with an error. It may not stay silent, or name one that never was. */
const botchedHandshake = ({ era, noAnswer, opening }: Conversation) =>
  era === "legacy" && (noAnswer !== undefined || opening?.result !== undefined);

function reportRefusal(
  audit: Audit,
  conversation: Conversation,
  { wasNamed, wasFound }: Record<"wasNamed" | "wasFound", boolean>,
) {
  const { asked, revision, opening, noAnswer, transport } = conversation;
  const { status, failure } = opening ?? {};
  const seen = opening?.describe() ?? "";
  const cannotConnect = (remedy: string) =>
    audit.attempts.push({
      observed: NO_CONNECTION,
      unmet: [
        `It does not connect in ${asked}: ${revision === asked ? seen : `it chose ${revision}.`} ${remedy}`,
      ],
      durationMs: opening?.durationMs ?? 0,
      stalled: false,
    });
  if (status === 401 || status === 403) throw notLetIn(seen);
  if (transport === "http" && failure && failure.kind !== "timeout")
    cannotConnect("Check that the server is running at that URL.");
  else if (noAnswer) audit.recordSilence(conversation, "handshake", noAnswer);
  else if (wasNamed) cannotConnect("Remove it from protocol if the server need not speak it.");
  else if (!opening?.answer && !wasFound)
    cannotConnect(
      "Check the URL, which often ends in /mcp. A check does not speak the old HTTP+SSE.",
    );
  else audit.record(`${asked} handshake`, [findingOf(NO_HANDSHAKE, [seen], asked)], opening);
}
