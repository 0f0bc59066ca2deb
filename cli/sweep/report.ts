import type { Severity, Transport } from "../../core/codes.ts";
import { type Status, TRANSPORT_NAMES } from "../../core/codes.ts";
import { isAsSevere } from "../../findings/finding.ts";
import { contextOf } from "../report/context.ts";
import { readPublished, sightingsOf } from "../report/elsewhere.ts";
import {
  type AgentFacts,
  type Change,
  type Comparison,
  type GatewayFacts,
  type Report,
  type ReportedCase,
  reportedFindings,
} from "../report/model.ts";
import { version } from "../version.ts";
import type { Baseline } from "./baseline.ts";
import type { Reruns } from "./rerun.ts";
import type { SweepResult } from "./run.ts";

interface Context {
  reruns: Reruns;
  transport: Transport;
  agent?: AgentFacts | undefined;
  gateway?: GatewayFacts | undefined;
  startedAt: Date;
  baseline: Baseline | undefined;
  updateBaseline?: boolean;
  failOn?: Severity | undefined;
}

export function buildReport(sweep: SweepResult, context: Context): Report {
  const { reruns, startedAt, baseline, failOn, transport, gateway } = context;
  const cases = sweep.cases.map((result) => ({ ...result, rerun: reruns.of(result) }));
  const count = (wanted: Status) => cases.filter(({ status }) => status === wanted).length;
  // A client that failed on a healthy server, or sent nothing, has done nothing to compare or keep.
  const isVoid = sweep.stopped?.cause === "control" || sweep.stopped?.cause === "no_requests";
  const comparison = isVoid ? undefined : baseline?.compare(cases, sweep);
  const agent = context.agent && {
    ...context.agent,
    ...cases.find(({ client }) => client.asked)?.client.asked,
  };
  const library = cases.find(({ client }) => client.library)?.client.library;
  const published = readPublished();
  const swept = library ?? agent ?? gateway;
  const name = [swept?.name ?? reruns.client, swept?.version].filter(Boolean).join(" ");
  const software = `${name}, over ${TRANSPORT_NAMES[transport]}`;
  return {
    version,
    command: reruns.client,
    transport,
    agent,
    gateway,
    library,
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    stopped: sweep.stopped,
    notes: [
      ...(gateway ? [describeGateway(gateway, transport)] : []),
      ...(transport === "stdio" && !gateway ? ["The client was swept over stdio."] : []),
      ...(agent ? [describeAgent(agent)] : []),
      ...(library
        ? [`The client is ${[library.name, library.version].filter(Boolean).join(" ")}.`]
        : []),
      ...sweep.notes,
    ],
    findings: reportedFindings(cases).map((group) => ({
      ...group,
      context: contextOf(cases, group, software),
      knownIn: sightingsOf(group, { transport, ...swept }, published),
      new: comparison?.changes.some(({ cause }) => cause === group.cause),
    })),
    totals: {
      findings: count("findings"),
      clean: count("clean"),
      unjudged: count("unjudged"),
      unreached: count("unreached"),
      inapplicable: count("inapplicable"),
    },
    baseline: comparison,
    failOn,
    failing: failingOf(cases, comparison, context),
    notRun: sweep.notRun,
    cases,
  };
}

/** With `--fail-on` or `--baseline`: the ids of the cases that make the command exit 1. */
export function failingOf(
  cases: Pick<ReportedCase, "id" | "findings">[],
  comparison: Comparison | undefined,
  { failOn, updateBaseline }: Pick<Context, "failOn" | "updateBaseline">,
): string[] | undefined {
  /** A case that has lost its verdict could hide a finding of any severity. */
  const fails = ({ kind, severity }: Change) =>
    !updateBaseline &&
    (!failOn || kind === "unjudged" || (severity !== undefined && isAsSevere(severity, failOn)));
  const severe = cases.filter(({ findings }) =>
    findings.some(({ severity }) => failOn && isAsSevere(severity, failOn)),
  );
  const failing = comparison ? comparison.changes.filter(fails) : failOn && severe;
  return failing && [...new Set(failing.map(({ id }) => id))];
}

const describeGateway = ({ name, version }: GatewayFacts, transport: Transport) =>
  `The gateway is ${[name, version].filter(Boolean).join(" ")}, with its upstream on ${TRANSPORT_NAMES[transport]}. The careful client drove it.`;

function describeAgent({ name = "The application", version, api, model }: AgentFacts): string {
  const who = [name, version].filter(Boolean).join(" ");
  return api
    ? `${who} asked for the model "${model}", through the ${api} API.`
    : `${who} asked no model.`;
}

/** A gateway that a case has left broken has given an answer, though cases may be left. */
export function exitCodeOf({ stopped, failing = [], notRun }: Report): 0 | 1 | 2 {
  if (stopped && stopped.cause !== "no_recovery") return 2;
  if (failing.length > 0) return 1;
  return notRun.length > 0 ? 2 : 0;
}
