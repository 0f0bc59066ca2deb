/** Turns what the agents did into a report, and holds it to the baseline. */

import type { FindingGroup } from "../../../findings/finding.ts";
import { BUILT_IN } from "../../agents/built-in.ts";
import { commandLine, program } from "../../command-line.ts";
import { maskCommand } from "../../secrets/mask.ts";
import type { Baseline, Verdict } from "../../sweep/baseline.ts";
import { failingOf } from "../../sweep/report.ts";
import { withoutQuery } from "../../sweep/rerun.ts";
import { version } from "../../version.ts";
import type { Chosen } from "../agents.ts";
import { type Case, casesAsListed, findingsOf } from "../findings.ts";
import type { Options } from "../options.ts";
import { sizesOf } from "../size.ts";
import type { Preview } from "./model.ts";

export interface Seen extends Pick<Preview, "views" | "failures"> {
  server: Omit<Preview["server"], "size">;
  cases: Case[];
}

interface Context {
  options: Options;
  agents: Chosen[];
  baseline: Baseline | undefined;
  startedAt: Date;
}

const NO_AGENT =
  'No agent is on PATH, so this shows only the sizes, and the rules of the model APIs. To see what a model gets, install one, as with "npm install --global @openai/codex". It needs no account or key.';
const CANNOT_RUN =
  "Misfire cannot run Cursor, ChatGPT, Claude Desktop, claude.ai, VS Code or Windsurf, so this says nothing of them.";
const UNTESTED =
  "Tokens are estimated at 4 bytes each. The rules on what a model's API refuses come from docs and bug reports, and were not tested against the APIs.";

export function buildPreview(
  { server, views, failures, ...seen }: Seen,
  context: Context,
): Preview {
  const { options, agents, baseline, startedAt } = context;
  const cases = agents.length > 0 ? seen.cases : casesAsListed(server.tools);
  const groups = findingsOf(cases);
  const verdicts = cases.map(({ id }) => verdictOf(id, groups));
  // Without the results of every agent, a baseline would be neither compared nor written whole.
  const comparison = baseline && failures.length === 0 ? compare(baseline, verdicts) : undefined;
  const definitions = server.tools.map((definition) => ({ name: definition.name, definition }));
  return {
    version,
    startedAt: startedAt.toISOString(),
    server: { ...server, size: sizesOf(definitions, server.instructions) },
    views,
    failures,
    findings: groups.map((group) => ({
      ...group,
      rerun: rerunOf(
        cases.filter(({ id }) => group.cases.includes(id)),
        context,
      ),
      new: comparison?.changes.some(({ cause }) => cause === group.cause),
    })),
    notes: notesOf(context),
    baseline: comparison,
    failOn: options.failOn,
    failing: failures.length > 0 ? undefined : failingOf(verdicts, comparison, options),
  };
}

function verdictOf(id: string, groups: FindingGroup[]): Verdict {
  const findings = groups.filter(({ cases }) => cases.includes(id));
  return { id, status: findings.length > 0 ? "findings" : "clean", findings, unjudged: [] };
}

function compare(baseline: Baseline, verdicts: Verdict[]) {
  baseline.requireOverlap(verdicts);
  const comparison = baseline.compare(verdicts, { controls: [], notRun: [] });
  baseline.update({ cases: verdicts, notRun: [], baseline: comparison });
  return comparison;
}

function rerunOf(cases: Case[], { options: { server, tool, arg = [] }, agents }: Context): string {
  const words = [
    ...["--server", withoutQuery(server)],
    ...agents.flatMap(({ name, given }) =>
      cases.some(({ agent }) => agent === name) ? ["--agent", given] : [],
    ),
    ...(tool !== undefined && cases.some(({ isResult }) => isResult)
      ? ["--tool", tool, ...arg.flatMap((pair) => ["--arg", pair])]
      : []),
  ];
  return `${program()} preview ${commandLine(maskCommand(words))}`;
}

function notesOf({ options, agents }: Context): string[] {
  const absent = [...BUILT_IN]
    .filter(([id]) => !agents.some(({ given }) => given === id))
    .map(([, { name }]) => name);
  const names = new Intl.ListFormat("en-GB").format(absent);
  return [
    agents.length === 0 && NO_AGENT,
    agents.length === 0 &&
      options.tool !== undefined &&
      `With no agent, ${options.tool} was not called.`,
    !options.agent && absent.length > 0 && `Misfire can also run ${names}, if on PATH.`,
    CANNOT_RUN,
    UNTESTED,
  ].filter((text) => text !== false);
}
