import type { Check } from "../check.ts";
import type { RuleName } from "../rules.ts";
import { survives } from "./crash.ts";
import { rejectsInvalid, reportsFailure } from "./false-success.ts";
import { failsFast, listensAside, timesOut } from "./hang.ts";
import { waits } from "./ignored-wait.ts";
import { closes } from "./leak.ts";
import { backsOff } from "./loop.ts";
import { keepsText, passesContent } from "./lost-content.ts";
import { followsPages, keepsTools, listsAgain } from "./lost-tools.ts";
import { keepsProtocol, refreshesOnce } from "./mistake.ts";
import { recovers } from "./no-recovery.ts";
import { accepts, fallsBack, replies } from "./rejects-legal.ts";
import { runsOnce } from "./repeated-execution.ts";
import { keepsSecrets } from "./told-secret.ts";
import { dropsTool, refuses, validatesOutput } from "./unsafe.ts";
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
};
