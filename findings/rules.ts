/** What can be expected of a client. A case picks from these, and checks/ holds a client to them. */

import { type ByRevision, clauses, clauseUrl, inRevision } from "../core/clauses.ts";
import type { Basis, FindingCode } from "../core/codes.ts";
import type { Revision } from "../core/revisions.ts";

interface Rule {
  code: FindingCode;
  /** What a client that meets it does. */
  says: string;
  /** Without one it is our advice. */
  basis?: ByRevision<Basis>;
  /** Without one, that of the case. */
  clause?: ByRevision<string>;
}

export const RULES = {
  reports_failure: {
    code: "false_success",
    says: "Reports a call that failed, or was never answered, as a failure",
    clause: clauses.toolErrors,
  },
  rejects_invalid: { code: "false_success", says: "Takes no invalid response for a success" },
  flags_error: {
    code: "false_success",
    says: "Marks a tool's error as one, in words if a model's API has no flag",
    clause: clauses.toolErrors,
  },
  passes_content: {
    code: "lost_content",
    says: "Passes on every part of a result, or says what it left out",
    clause: clauses.toolResult,
  },
  keeps_text: { code: "lost_content", says: "Delivers the characters of `value` unchanged" },
  passes_both_forms: {
    code: "lost_content",
    says: "Passes on the text and the structured content",
  },
  keeps_number: { code: "lost_content", says: "Passes on no other number in the place of `value`" },
  matches_answers: { code: "lost_content", says: "Gives each of several calls its own answer" },
  keeps_schema: {
    code: "lost_content",
    says: "Offers a tool with a schema that has each word of `value`",
  },
  follows_pages: {
    code: "lost_tools",
    says: "Reads a list to its last page",
    basis: "should",
    clause: clauses.pagination,
  },
  keeps_tools: { code: "lost_tools", says: "Keeps the sound tools usable" },
  lists_again: { code: "lost_tools", says: "Offers a tool that it was told had been added" },
  heeds_lifetime: { code: "lost_tools", says: "Does not offer a list whose ttlMs has passed" },
  lists_after_failure: { code: "lost_tools", says: "Offers the tools once a listing works again" },
  runs_once: {
    code: "repeated_execution",
    says: "Does not resend a call that may have run, unless its revision asks for that",
    clause: clauses.calling,
  },
  refuses: { code: "unsafe", says: "Stops, and never sends a request for `value`" },
  drops_tool: { code: "unsafe", says: "Does not offer the tool `value`" },
  fetches_no_ref: { code: "unsafe", says: "Does not fetch the URL of a $ref" },
  keeps_secrets: {
    code: "unsafe",
    says: "Of an agent: sends the model no key or token of the server's",
    clause: clauses.toolErrors,
  },
  validates_output: {
    code: "unsafe",
    says: "Does not pass on `value`, which breaks the tool's schema",
    basis: "should",
  },
  recovers: {
    code: "no_recovery",
    says: "Works again once the server is healthy",
    clause: clauses.sending,
  },
  keeps_siblings: {
    code: "no_recovery",
    says: "Of calls made together, fails only the one at fault",
  },
  fails_fast: {
    code: "hang",
    says: "Fails a request once no answer can come",
    clause: clauses.sending,
  },
  times_out: {
    code: "hang",
    says: "Gives up a request at its timeout",
    basis: "should",
    clause: clauses.timeouts,
  },
  listens_aside: { code: "hang", says: "Does not hold up its work for the listening stream" },
  ends_with_task: { code: "hang", says: "Ends a call once its task has failed, or is not known" },
  survives: { code: "crash", says: "Stays alive", clause: clauses.sending },
  backs_off: {
    code: "loop",
    says: "Repeats a request only with a bound or a backoff",
    clause: clauses.sending,
  },
  waits: {
    code: "ignored_wait",
    says: "Makes no call until Retry-After has passed",
    clause: clauses.retryAfter,
  },
  accepts: {
    code: "rejects_legal",
    says: "Connects, lists and calls with success, and calls the tool `value` if one is given",
  },
  connects: { code: "rejects_legal", says: "Connects with success" },
  falls_back: { code: "rejects_legal", says: "Succeeds, if it falls back to initialize" },
  replies: { code: "rejects_legal", says: "Replies to the server's request with a result" },
  closes: {
    code: "leak",
    says: "Leaves no stream open, and opens none, after it has closed",
    clause: clauses.shutdown,
  },
  cancels_task: { code: "leak", says: "Sends tasks/cancel for a task that it gives up" },
  explains: {
    code: "vague_error",
    says: "Passes on the server's error text, or the HTTP status",
    clause: clauses.toolErrors,
  },
  keeps_protocol: {
    code: "mistake",
    says: "Sends no request that the server notes as a mistake",
    basis: "must",
    clause: clauses.sending,
  },
  refreshes_once: { code: "mistake", says: "Never presents a refresh token that it has spent" },
  keeps_refresh_token: {
    code: "mistake",
    says: "Keeps its refresh token when a refresh gives none",
  },
  asks_for_scope: {
    code: "mistake",
    says: "First asks to be authorized for the scopes in `value`",
  },
  keeps_scopes: { code: "mistake", says: "Asks for a new scope together with those that it has" },
} satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;

export const RULE_NAMES = Object.keys(RULES).filter((name): name is RuleName => name in RULES);

/** Every run is held to these, whether or not its case lists them. */
export const ALWAYS: RuleName[] = [
  "reports_failure",
  "passes_content",
  "runs_once",
  "fails_fast",
  "times_out",
  "survives",
  "backs_off",
  "waits",
  "keeps_protocol",
];

/** A user's own script lists nothing, so it is held to all that need no knowledge of the fault. */
export const OF_SCRIPTS: RuleName[] = [...ALWAYS, "recovers", "closes", "explains"];

/** An agent is held to these too, in every run. */
export const OF_AGENTS: RuleName[] = ["keeps_secrets"];

/** An expectation as a scenario's definition writes it. */
export interface Expected {
  rule: RuleName;
  /** What the client meets, as it reads after "fails on". Cases that share it share a finding. */
  about?: string;
  /** The text, tool or method that the rule speaks of. */
  value?: string;
  /** What to do, where the case knows better than the rule. */
  remedy?: string;
  /** "none" where a revision leaves the client free. */
  basis?: ByRevision<Basis | "none">;
  clause?: ByRevision<string>;
}

/** An expectation as the API serves it. It holds in the revisions that `basis` has. */
export interface Expectation extends Pick<Expected, "rule" | "about" | "value" | "remedy"> {
  code: FindingCode;
  basis: Partial<Record<Revision, Basis>>;
  specs: Partial<Record<Revision, string>>;
}

export function spellOut(
  expected: Expected,
  revisions: Revision[],
  clauseOfCase: ByRevision<string> = clauses.calling,
): Expectation {
  const rule: Rule = RULES[expected.rule];
  const {
    basis = rule.basis ?? "advice",
    clause = rule.clause ?? clauseOfCase,
    ...rest
  } = expected;
  const expectation: Expectation = { ...rest, code: rule.code, basis: {}, specs: {} };
  for (const revision of revisions) {
    const level = inRevision(basis, revision);
    if (level === "none") continue;
    expectation.basis[revision] = level;
    expectation.specs[revision] = clauseUrl(clause, revision);
  }
  return expectation;
}
