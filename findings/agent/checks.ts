/** Where an agent is judged otherwise than a driver, because a model sees less of it. */

import {
  type Check,
  type Defect,
  type Doubt,
  type Seen,
  TOO_SLOW,
  type Verdict,
} from "../check.ts";
import { DROPPED_FLAG } from "../checks/false-success.ts";
import { CHECKS } from "../checks/index.ts";
import { leavesProcess } from "../checks/leak.ts";
import { endOf, isAwaited, isCall, isCancelNotice, isFaulted, startOf } from "../rows.ts";
import type { RuleName } from "../rules.ts";
import { isCallStep, type TakenStep, timedOut } from "../steps.ts";
import { COMMAND_IDLE_MS } from "../waiting.ts";
import { quoted } from "../words.ts";
import { inWords } from "./reports.ts";
import type { AgentEvidence } from "./types.ts";

type AgentCheck = (agent: AgentEvidence, ...given: Parameters<Check>) => ReturnType<Check>;

const isDefect = (verdict: Verdict): verdict is Defect => !!verdict && !("doubt" in verdict);

/** The rule's usual check, with each of its defects put through `revise`. */
const revised =
  (
    rule: RuleName,
    revise: (defect: Defect, agent: AgentEvidence, seen: Seen) => Verdict,
  ): AgentCheck =>
  (agent, seen, terms) =>
    [CHECKS[rule](seen, terms)].flat().map((it) => (isDefect(it) ? revise(it, agent, seen) : it));

const UNFINISHED: Doubt = {
  doubt: "The agent ended before the model had followed its plan. Allow it more turns.",
};

/** The evidence quotes what the model was told of the call that met the fault. */
function withTold(defect: Defect, { steps }: AgentEvidence, { driver }: Seen): Defect {
  const calling = driver?.steps.filter(isCallStep) ?? [];
  const [report] =
    (calling.find(({ calls }) => calls.some(isFaulted)) ?? calling[0])?.reports ?? [];
  const told = steps.find(({ step }) => step === report?.step)?.told ?? [];
  return { ...defect, evidence: `${defect.evidence} The model was told ${quoted(inWords(told))}.` };
}

/** A tool may be missing only because the agent had not yet heard from the server, or was too slow to. */
function unlessEarly(
  defect: Defect,
  { steps, endedAt, plan }: AgentEvidence,
  { rows }: Seen,
): Verdict {
  if (rows.some(isCall)) return defect;
  const askedAt = steps[0]?.startedAt ?? endedAt;
  const early = rows.filter(isAwaited).some((row) => {
    const notice = rows.find((it) => isCancelNotice(it) && it.params?.requestId === row.rpcId);
    const waited = notice ? startOf(notice) - startOf(row) : 0;
    const gaveUp = waited > plan.timeoutMs / 2 && waited < COMMAND_IDLE_MS;
    return gaveUp || endOf(row) > askedAt || row.outcome === "refused";
  });
  return early ? TOO_SLOW : defect;
}

/** The rule holds that the calls succeed, which shows only if they were made. */
const succeeds =
  (rule: RuleName): AgentCheck =>
  (agent, seen, terms) => {
    // The count of an agent's tools is too unsure to blame it for. A missing tool fails the list.
    const steps = seen.driver?.steps.map((step) => ({
      ...step,
      reports: step.reports.map(({ names, ...report }) => report),
    }));
    const driver = seen.driver && steps && { ...seen.driver, steps };
    const verdicts = [revised(rule, unlessEarly)(agent, { ...seen, driver }, terms)].flat();
    const failed = steps?.some(({ reports }) => reports.some((it) => it.outcome !== "success"));
    return agent.finished || failed || verdicts.some(Boolean) ? verdicts : UNFINISHED;
  };

/** The time until the model is asked again is the agent's own too, so a long step proves no wait. */
const ranOut = ({ reports }: TakenStep) =>
  reports.some(
    ({ outcome, error = "" }) => outcome === "hang" || /time.{0,2}out|deadline/i.test(error),
  );

const UNMARKED_ERROR: Defect = {
  ...DROPPED_FLAG,
  evidence:
    "The result had isError: true, the model's API has no such flag, and the agent added no word.",
  remedy: 'Where the API has no flag, put words such as "The tool failed:" before the text.',
};

const FOR_AGENTS: Partial<Record<RuleName, AgentCheck>> = {
  reports_failure: revised("reports_failure", withTold),
  rejects_invalid: revised("rejects_invalid", withTold),
  passes_content: revised("passes_content", withTold),
  flags_error: (agent, seen, terms) => {
    const reports = seen.driver?.steps.flatMap((step) => step.reports) ?? [];
    return reports.some(({ outcome }) => outcome === "tool_error")
      ? withTold(UNMARKED_ERROR, agent, seen)
      : revised("flags_error", withTold)(agent, seen, terms);
  },
  passes_both_forms: revised("passes_both_forms", withTold),
  // An agent has to fit a schema to its model's API.
  keeps_schema: () => undefined,
  lists_after_failure: (_, { rows }) =>
    rows.some(isCall)
      ? undefined
      : {
          doubt:
            "The model was not offered the tool. See whether the agent tells the person, or lists again later.",
        },
  keeps_text: revised("keeps_text", withTold),
  accepts: succeeds("accepts"),
  falls_back: succeeds("falls_back"),
  keeps_tools: succeeds("keeps_tools"),
  fails_fast: revised("fails_fast", (defect, _, { driver }) =>
    driver?.steps.some((step) => timedOut(driver.plan, step) && ranOut(step))
      ? defect
      : { doubt: "The agent was slow to tell the model of the failure, and named no timeout." },
  ),
  times_out: revised("times_out", (defect, { timed }) =>
    timed
      ? defect
      : { doubt: "The application's timeout is not known, and it outlasted the stall." },
  ),
  recovers: (agent, seen, terms) =>
    agent.finished || agent.exit === null || !seen.rows.some(isCall)
      ? CHECKS.recovers(seen, terms)
      : UNFINISHED,
  drops_tool: revised("drops_tool", (defect, { hidden }) =>
    hidden
      ? { doubt: "The agent names the tool, perhaps only to say that it is left out." }
      : defect,
  ),
  // An agent that exits has reported a failure, for all that a model can tell, unless a signal ended it.
  survives: ({ exit }, seen, terms) =>
    [CHECKS.survives({ ...seen, driver: undefined, command: { kind: "command", exit } }, terms)]
      .flat()
      .filter(isDefect),
  // Its streams end with its process, and a server's process may not.
  closes: (_, seen) => (seen.transport === "stdio" ? leavesProcess(seen) : undefined),
  // Its start-up takes as long as a timeout, so a wait there cannot be told from its own work.
  listens_aside: () => ({ doubt: "A model does not see how long its agent took to connect." }),
};

export const checkOfAgent = (rule: RuleName, agent: AgentEvidence): Check => {
  const own = FOR_AGENTS[rule];
  return own ? (seen, terms) => own(agent, seen, terms) : CHECKS[rule];
};
