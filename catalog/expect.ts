/** Expectations that many cases share. findings/expectations has a file for each. */

import type { Expects, WrittenExpectation } from "../findings/case.ts";

/** Of a call that cannot succeed. */
export const FAILS: Expects = ["reports_failure", "fails_fast", "recovers"];

/** Of one that fails after its tool has run. */
export const FAILS_AFTER_RUNNING: Expects = [...FAILS, "runs_once"];

/** Of an invalid answer that a client may either read or refuse. */
export const READS_OR_FAILS: Expects = ["fails_fast", "runs_once", "recovers"];

/** Of a fault that lasts, or that strikes before any call. */
export const GIVES_UP: Expects = ["fails_fast", "backs_off"];

/** Of an opening that the server turns down. */
export const CANNOT_CONNECT: Expects = [...GIVES_UP, "explains_opening"];

/** Of a call that outlasts the client's timeout. */
export const TIMES_OUT: Expects = [
  "times_out",
  "cancels",
  "reports_failure",
  "runs_once",
  "recovers",
];

/** Of an answer that must not pass for a success. `about` reads after "The call got". */
export const rejects = (about: string): Expects => [
  { rule: "rejects_invalid", about },
  ...READS_OR_FAILS,
];

/** Of behaviour that the client has to accept. `about` reads after "Fails on". */
export const accepts = (
  cause: string,
  about: string,
  remedy: string,
  basis: WrittenExpectation["basis"] = "advice",
): Expects => [{ rule: "accepts", cause, about, remedy, basis }];

/** One parser reads every dialect, so the cases share a finding. `which` names the dialect. */
export const readsEvents = (which: string, basis?: WrittenExpectation["basis"]): Expects =>
  accepts(
    "fails_on_valid_server_sent_events",
    `valid server-sent events ${which}`,
    "Parse the stream by the HTML standard: UTF-8 in chunks that end anywhere, lines that end in CR, LF or both and nothing else, comments, and many data lines. Skip events with empty data or another name than message.",
    basis,
  );

export const takesBlocks = (about: string): Expects => [
  ...accepts(
    "fails_on_content_that_is_not_text",
    about,
    "Look at each block's type, and put a note in the place of one that cannot be passed on.",
  ),
  "passes_content",
];

/** Of a flaw beside the tools that work. `about` reads after "because of". */
export const keepsTools = (cause: string, about: string, remedy: string): Expects => [
  { rule: "keeps_tools", cause, about, remedy },
];

/** Of a call that asks the client something. A refusal ends it with a tool error, which is no failure. */
export const ASKED: Expects = [
  ...accepts(
    "fails_on_a_question_from_the_server",
    "a question from the server",
    "Declare only the capabilities that have a handler, and answer while the call is still open.",
  ),
  "reports_failure",
  "keeps_protocol",
];

export const KEEPS_THE_REST = keepsTools(
  "loses_tools_to_one_odd_tool",
  "one odd tool",
  "Check the tools one by one, and leave out only those that fail.",
);
