/**
 * A preview's findings, in a sweep's form. A case is one tool in one agent, so that a baseline notices
 * a known defect in a new tool.
 */

import { groupBy } from "../../core/group.ts";
import { type Finding, type FindingGroup, worstFirst } from "../../findings/finding.ts";
import type { AgentRecipe } from "../agents/agent.ts";
import { type Breach, breachesOf, describeBreaches } from "../model-rules/index.ts";
import { type Loss, textsOf } from "./causes.ts";
import type { ListedTool } from "./listed.ts";
import { lossesOfInstructions, lossesOfResult, lossesOfTool } from "./losses.ts";
import { refusalsOfResult } from "./refusals.ts";
import type { View } from "./view.ts";
import type { Visit } from "./visit.ts";

/** Stands for the agent where there is none, and the tools are held to the rules as they are listed. */
export const AS_LISTED = "As listed";
const MAX_DETAILS = 2;

export interface Case {
  id: string;
  agent: string;
  losses: Loss[];
  breaches: Breach[];
  /** It is about the call that `--tool` asked for. */
  isResult?: true;
}

export const caseId = (agent: string, tool?: string) =>
  tool === undefined ? agent : `${agent}: ${tool}`;
export const resultId = (agent: string, tool: string) => caseId(agent, `the result of ${tool}`);
export const isOfTool = (id: string) => id.includes(": ");

const caseMaker =
  (agent: string, all: Breach[]) =>
  (tool: string | undefined, losses: Loss[]): Case => ({
    id: caseId(agent, tool),
    agent,
    losses,
    breaches: all.filter((breach) => breach.tool === tool),
  });

export function casesOfAgent(view: View, visit: Visit, recipe: AgentRecipe): Case[] {
  const { name: agent, result } = view;
  const caseOf = caseMaker(agent, view.refusals);
  const byName = groupBy(view.tools, ({ listed }) => listed.name);
  return [
    caseOf(undefined, lossesOfInstructions(view)),
    ...[...byName].map(([name, alike]) =>
      caseOf(
        name,
        alike.flatMap((it) => lossesOfTool(it, visit, recipe)),
      ),
    ),
    ...(result
      ? [
          {
            id: resultId(agent, result.tool),
            agent,
            isResult: true as const,
            losses: lossesOfResult(result, visit),
            breaches: refusalsOfResult(visit),
          },
        ]
      : []),
  ];
}

export function casesAsListed(tools: ListedTool[]): Case[] {
  const caseOf = caseMaker(AS_LISTED, breachesOf(tools));
  return [undefined, ...new Set(tools.map(({ name }) => name))].map((name) => caseOf(name, []));
}

/** One finding for each cause, worst first, with what each agent did as its evidence. */
export function findingsOf(cases: Case[]): FindingGroup[] {
  const losses = cases.flatMap((each) => each.losses.map((loss) => ({ ...each, ...loss })));
  const breaches = cases.flatMap((each) => each.breaches.map((breach) => ({ ...each, ...breach })));
  const advice = { basis: "advice", spec: "" } satisfies Partial<Finding>;
  const ofLosses = [...groupBy(losses, ({ cause }) => cause)].map(
    ([cause, alike]): FindingGroup => ({
      code: "lost_content",
      ...{ ...textsOf(cause), ...advice, cause },
      evidence: evidenceOf(alike, (agent, details) => `${agent} ${details.join(", and ")}.`),
      cases: idsOf(alike),
    }),
  );
  const ofBreaches = [...groupBy(breaches, ({ rule }) => rule).values()].flatMap((alike) =>
    describeBreaches(alike).map(({ tools, ...texts }): FindingGroup => {
      const isListed = alike[0].agent === AS_LISTED;
      const lead = (agent: string) => (isListed ? "As listed:" : `In a request from ${agent}:`);
      return {
        ...{ ...texts, ...advice },
        code: "refused_by_model",
        // An agent may well repair what a server lists. What it has sent, it has not.
        severity: isListed ? "medium" : "high",
        evidence: evidenceOf(alike, (agent, details) => `${lead(agent)} ${details.join(" ")}`),
        why: `${texts.why} ${isListed ? "Some agents repair this before they ask the model." : "The recipe chooses the API and the model, and with others the agent may repair this."}`,
        cases: idsOf(alike),
      };
    }),
  );
  return [...ofLosses, ...ofBreaches].sort(worstFirst);
}

const idsOf = (alike: Case[]) => [...new Set(alike.map(({ id }) => id))];

const evidenceOf = (
  alike: { agent: string; detail: string }[],
  sentence: (agent: string, details: string[]) => string,
): string =>
  [...groupBy(alike, ({ agent }) => agent)]
    .map(([agent, own]) => {
      const shown = sentence(
        agent,
        own.slice(0, MAX_DETAILS).map(({ detail }) => detail),
      );
      const more = own.length - MAX_DETAILS;
      return more > 0 ? `${shown} There ${more === 1 ? "is" : "are"} ${more} more.` : shown;
    })
    .join(" ");
