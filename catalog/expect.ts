/** Expectations that many cases share. findings/rules.ts has the rules that they are made of. */

import { clauses } from "../core/clauses.ts";
import type { Expected, RuleName } from "../findings/rules.ts";

export type Expects = (RuleName | Expected)[];

/** Of a call that cannot succeed. */
export const FAILS: Expects = ["reports_failure", "fails_fast", "recovers"];

/** Of one that fails after its tool has run. */
export const FAILS_AFTER_RUNNING: Expects = [...FAILS, "runs_once"];

/** Of an invalid answer that a client may either read or refuse. */
export const READS_OR_FAILS: Expects = ["fails_fast", "runs_once", "recovers"];

/** Of a fault that lasts, or that strikes before any call. */
export const GIVES_UP: Expects = ["fails_fast", "backs_off"];

/** Of a call that gets an HTTP error. */
export const NAMES_STATUS: Expected = { rule: "explains", clause: clauses.sending };

/** Of a call that outlasts the client's timeout. */
export const TIMES_OUT: Expects = ["times_out", "reports_failure", "runs_once", "recovers"];

/** Of an answer that must not pass for a success. `about` reads after "The call got". */
export const rejects = (about: string): Expects => [
  { rule: "rejects_invalid", about },
  ...READS_OR_FAILS,
];

/** Of behaviour that the client has to bear. `about` reads after "Fails on". */
export const accepts = (
  about: string,
  remedy: string,
  basis: Expected["basis"] = "advice",
): Expects => [{ rule: "accepts", about, remedy, basis }];

/** One parser reads every dialect, so the cases share a finding. */
export const readsEvents = (basis?: Expected["basis"]): Expects =>
  accepts(
    "valid server-sent events",
    "Parse the stream by the HTML standard: UTF-8 in chunks that end anywhere, lines that end in CR, LF or both and nothing else, comments, and many data lines. Skip events with empty data or another name than message.",
    basis,
  );

export const TAKES_BLOCKS: Expects = [
  ...accepts(
    "content that is not text",
    "Look at each block's type, and put a note in the place of one that cannot be passed on.",
  ),
  "passes_content",
];

/** Of a flaw beside the tools that work. `about` reads after "because of". */
export const keepsTools = (about: string, remedy: string): Expects => [
  { rule: "keeps_tools", about, remedy },
];

/** Of a call that asks the client something. A refusal ends it with a tool error, which is no failure. */
export const ASKED: Expects = [
  ...accepts(
    "a question from the server",
    "Declare only the capabilities that have a handler, and answer while the call is still open.",
  ),
  "reports_failure",
  "keeps_protocol",
];

/** For an answer that may take seconds to read, on a machine that is busy. */
export const TIME_TO_READ_MS = 15_000;

export const KEEPS_THE_REST = keepsTools(
  "one odd tool",
  "Check the tools one by one, and leave out only those that fail.",
);
