/** What one agent lost of the server's tools, instructions and result. */

import { groupBy } from "../../core/group.ts";
import { figure } from "../../core/limits.ts";
import { quoted } from "../../findings/words.ts";
import type { AgentRecipe } from "../agents/agent.ts";
import { breachesOf } from "../model-rules/index.ts";
import { listSome } from "../report/words.ts";
import type { Loss } from "./causes.ts";
import { ownDescription } from "./compare/changes.ts";
import { gapsIn, keptOf, stringsIn } from "./compare/passage.ts";
import { lossesInResult } from "./compare/result.ts";
import type { ListedTool } from "./listed.ts";
import type { ResultView, ToolView, View } from "./view.ts";
import type { Visit } from "./visit.ts";

const MAX_NAMES = 4;

export function lossesOfTool(
  { listed, offer, changes, schemaLosses }: ToolView,
  visit: Visit,
  recipe: AgentRecipe,
): Loss[] {
  const { name, description = "" } = listed;
  if (!offer) {
    const cause = recipe.unapproved.includes(name) ? "tool_not_approved" : "tool_not_offered";
    return [{ cause, detail: `does not offer ${name}${whyMissing(listed, visit, recipe)}` }];
  }
  const losses: Loss[] = [];
  if (changes.some(({ kind }) => kind === "renamed"))
    losses.push({ cause: "tool_renamed", detail: `renames ${name} to ${offer.name}` });
  if (offer.isTooLong)
    return [
      ...losses,
      {
        cause: "description_lost",
        detail: `finds the definition of ${name} too long for its search's answer`,
      },
    ];

  const told = ownDescription(offer, visit.instructions);
  const gap = gapsIn(told)(description);
  if (gap) {
    const kept = `${figure(keptOf(description, gap))} of ${figure(description.length)} characters`;
    losses.push({
      cause: "description_lost",
      detail: `keeps ${kept} of the description of ${name}`,
    });
  }
  for (const [what, alike] of groupBy(schemaLosses, ({ what }) => what)) {
    const names = alike.map(({ argument, keyword }) =>
      [keyword, argument || (!keyword && "the schema")].filter(Boolean).join(" of "),
    );
    const some = listSome([...new Set(names)], MAX_NAMES);
    const detail = `${what === "description" ? "cuts or drops the description of" : "loses"} ${some} in ${name}`;
    losses.push({ cause: `${what}_lost`, detail });
  }
  return losses;
}

/** A clash of names, a line in which the agent names the tool and the server, or a doubtful schema. */
function whyMissing(
  tool: ListedTool,
  { first, printed, matches }: Visit,
  { server }: AgentRecipe,
): string {
  const { name } = tool;
  const plain = (text: string) => text.replace(/\W/g, "_");
  const twin = [...matches.keys()].find((other) => plain(other.name) === plain(name));
  if (twin) return `, whose name clashes with ${twin.name}`;
  const names = [`"${name}"`, `'${name}'`];
  const said = [...stringsIn(first.body), printed]
    .flatMap((text) => text.split("\n"))
    .find((line) => server && line.includes(server) && names.some((it) => line.includes(it)));
  if (said) return `, and says ${quoted(said.replace(/^\W+ /, ""))}`;
  const flaw = breachesOf([tool]).find(({ path }) => path?.startsWith("/inputSchema"));
  return flaw ? `, perhaps because ${flaw.detail.replace(/\.$/, "")}` : "";
}

export function lossesOfInstructions({ instructions }: View): Loss[] {
  if (!instructions?.gap) return [];
  const { sent, told } = instructions;
  return told
    ? [
        {
          cause: "instructions_cut",
          detail: `keeps ${figure(told.length)} of ${figure(sent.length)} characters`,
        },
      ]
    : [{ cause: "instructions_dropped", detail: "leaves them out" }];
}

export function lossesOfResult(
  { tool, sent, told }: ResultView,
  { answer, matches }: Visit,
): Loss[] {
  if (!answer || told === undefined) return [];
  if (!sent) return [{ cause: "call_not_sent", detail: `told the model ${quoted(told)}` }];
  const inCode = [...matches].some(([{ name }, offer]) => name === tool && offer.inCode);
  return lossesInResult(sent, answer, { tool, inCode });
}
