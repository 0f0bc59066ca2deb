/** A requirement is one thing that a server has to do, with the probe that shows whether it does. */

import { type ByRevision, clauseUrl, inRevision } from "../../../core/clauses.ts";
import type { Basis, FindingCode, Severity, Transport } from "../../../core/codes.ts";
import { type Era, REVISIONS, type Revision } from "../../../core/revisions.ts";
import type { Finding } from "../../../findings/finding.ts";
import type { Conversation } from "../wire/conversation.ts";

const MAX_EVIDENCE = 3;

/** The words of a finding about a server. */
export interface Defect {
  /** The finding's cause is `server.` and this. Users keep those, so it never changes. */
  id: string;
  title: string;
  why: string;
  remedy: string;
  basis: ByRevision<Basis>;
  /** Needed for a MUST or a SHOULD. */
  clause?: ByRevision<string>;
  /** By default `mistake`, which is medium for a MUST and else low. */
  code?: FindingCode;
  severity?: Severity;
}

/** A sentence for each breach, with falsy entries for what was sound. Empty, it tested nothing. */
export type Evidence = (string | false | undefined)[];

export interface Requirement extends Defect {
  /** Where it holds. By default, that is everywhere. */
  on?: Transport;
  era?: Era;
  since?: Revision;
  check(conversation: Conversation): Evidence | Promise<Evidence>;
}

export const holdsIn = ({ on, era, since }: Requirement, it: Conversation): boolean =>
  (on ?? it.transport) === it.transport &&
  (era ?? it.era) === it.era &&
  it.revision >= (since ?? "");

/** Findings of 2024-11-05 link to the same clauses in the revision after it. */
export function findingOf(defect: Defect, breaches: string[], spoken: string): Finding {
  const { id, title, why, remedy, clause, code = "mistake" } = defect;
  const revision = REVISIONS.find((it) => it === spoken) ?? "2025-03-26";
  const basis = inRevision(defect.basis, revision);
  const distinct = [...new Set(breaches)];
  const more = distinct.splice(MAX_EVIDENCE).length;
  return {
    code,
    severity: defect.severity ?? (basis === "must" ? "medium" : "low"),
    basis,
    cause: `server.${id}`,
    title,
    evidence: `${spoken}: ${distinct.join(" ")}${more > 0 ? ` And ${more} more.` : ""}`,
    why,
    remedy,
    spec: clause && basis !== "advice" ? clauseUrl(clause, revision) : "",
  };
}

export const JSON_RPC = "https://www.jsonrpc.org/specification";
export const MODERN_HTTP = "basic/transports/streamable-http";
