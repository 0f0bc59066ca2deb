import type { Check } from "../check.ts";
import type { RuleName } from "../rules.ts";
import { keepsSiblings, matchesAnswers } from "./concurrency.ts";
import { keepsNumber, keepsSchema, passesBothForms } from "./conversion.ts";
import { survives } from "./crash.ts";
import { rejectsInvalid, reportsFailure } from "./false-success.ts";
import { failsFast, listensAside, timesOut } from "./hang.ts";
import { waits } from "./ignored-wait.ts";
import { closes } from "./leak.ts";
import { backsOff } from "./loop.ts";
import { keepsText, passesContent } from "./lost-content.ts";
import { followsPages, keepsTools } from "./lost-tools.ts";
import { keepsProtocol } from "./mistake.ts";
import { recovers } from "./no-recovery.ts";
import { asksForScope, keepsRefreshToken, keepsScopes, refreshesOnce } from "./oauth.ts";
import { accepts, connects, fallsBack, replies } from "./rejects-legal.ts";
import { runsOnce } from "./repeated-execution.ts";
import { heedsLifetime, listsAfterFailure, listsAgain } from "./stale-list.ts";
import { cancelsTask, endsWithTask } from "./tasks.ts";
import { keepsSecrets } from "./told-secret.ts";
import { dropsTool, fetchesNoRef, refuses, validatesOutput } from "./unsafe.ts";
import { explains } from "./vague-error.ts";

export const CHECKS: Record<RuleName, Check> = {
  reports_failure: reportsFailure,
  rejects_invalid: rejectsInvalid,
  passes_content: passesContent,
  keeps_text: keepsText,
  follows_pages: followsPages,
  keeps_tools: keepsTools,
  lists_again: listsAgain,
  runs_once: runsOnce,
  refuses,
  drops_tool: dropsTool,
  keeps_secrets: keepsSecrets,
  validates_output: validatesOutput,
  recovers,
  fails_fast: failsFast,
  times_out: timesOut,
  listens_aside: listensAside,
  survives,
  backs_off: backsOff,
  waits,
  accepts,
  falls_back: fallsBack,
  replies,
  closes,
  explains,
  keeps_protocol: keepsProtocol,
  refreshes_once: refreshesOnce,
  // Only a model's API can lack a flag, so this is a check of its own for agents alone.
  flags_error: reportsFailure,
  passes_both_forms: passesBothForms,
  keeps_number: keepsNumber,
  keeps_schema: keepsSchema,
  matches_answers: matchesAnswers,
  keeps_siblings: keepsSiblings,
  heeds_lifetime: heedsLifetime,
  lists_after_failure: listsAfterFailure,
  fetches_no_ref: fetchesNoRef,
  connects,
  ends_with_task: endsWithTask,
  cancels_task: cancelsTask,
  keeps_refresh_token: keepsRefreshToken,
  asks_for_scope: asksForScope,
  keeps_scopes: keepsScopes,
};
