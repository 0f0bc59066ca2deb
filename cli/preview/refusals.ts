/** Holds the requests that an agent really sent to the rules of its model's API. */

import { type Breach, breachesOf } from "../model-rules/index.ts";
import type { Visit } from "./visit.ts";

/** Each names its tool as the server does. What is wrong with the agent's own tools is left out. */
export function refusalsOfTools({ first, matches }: Visit): Breach[] {
  const { api } = first;
  const atFirst = first.turn.tools.filter(({ kind }) => kind === "function");
  const offered = [...matches].flatMap(([{ name }, { declared }]) =>
    declared ? { name, declared } : [],
  );
  const names = new Map(offered.map(({ name, declared }) => [declared.name, name]));
  // Our model looks up every tool, which a real one would not. So those do not count towards a limit.
  const later = offered.map(({ declared }) => declared).filter((tool) => !atFirst.includes(tool));
  return [
    ...breachesOf(atFirst, { api }),
    ...breachesOf(later, { api }).filter(({ tool }) => tool !== undefined),
  ].flatMap((breach) => {
    if (breach.tool === undefined)
      return {
        ...breach,
        detail: `${breach.detail} ${offered.length - later.length} are your server's.`,
      };
    const tool = names.get(breach.tool);
    return tool === undefined ? [] : { ...breach, tool };
  });
}

export const refusalsOfResult = ({ first: { api }, answer }: Visit): Breach[] =>
  breachesOf([], { api, media: answer?.parts.filter((part) => part.type === "media") });
