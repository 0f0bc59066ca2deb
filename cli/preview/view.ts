/** What one agent told the model of the server, beside what the server had said. */

import { asObject, type JsonObject } from "../../core/json.ts";
import { inWords } from "../../findings/from/model.ts";
import type { Breach } from "../model-rules/index.ts";
import { type Change, changesOf, ownDescription } from "./compare/changes.ts";
import { type Gap, gapsIn, stringsIn } from "./compare/passage.ts";
import { lossesInSchema, type SchemaLoss } from "./compare/schema.ts";
import { type Offer, showsSchema } from "./explore/offers.ts";
import type { ListedTool } from "./listed.ts";
import { refusalsOfTools } from "./refusals.ts";
import { type Sizes, sizesOf } from "./size.ts";
import type { Visit } from "./visit.ts";

export interface ToolView {
  listed: ListedTool;
  /** Absent if the model cannot reach it. */
  offer: Offer | undefined;
  changes: Change[];
  schemaLosses: SchemaLoss[];
  /** The model's API would reject a request that has it. */
  isRefused: boolean;
}

export interface InstructionsView {
  sent: string;
  /** As much of them as the model got. */
  told: string;
  gap: Gap | undefined;
  /** The model gets less at first, and this much only with a tool that it has looked up. */
  comesWithTools: boolean;
}

export interface ResultView {
  tool: string;
  /** The server's result, or its `error`. Absent if the call did not reach it. */
  sent: JsonObject | undefined;
  /** Absent if the model cannot reach the tool. */
  told: string | undefined;
  /** The agent marked what it told as an error. */
  flagged: boolean;
}

export interface View extends Pick<Visit, "api" | "model" | "reachedBy"> {
  name: string;
  version: string | undefined;
  tools: ToolView[];
  refusals: Breach[];
  instructions: InstructionsView | undefined;
  result: ResultView | undefined;
  size: Sizes;
}

export function viewOf(agent: Pick<View, "name" | "version">, visit: Visit, tool?: string): View {
  const { api, model, reachedBy, matches, answer } = visit;
  const refusals = refusalsOfTools(visit);
  const tools = visit.tools.map((listed) => {
    const offer = matches.get(listed);
    const changes = changesOf(listed, offer, visit.instructions);
    const schemaLosses =
      offer && showsSchema(offer)
        ? lossesInSchema(
            listed.inputSchema,
            offer.inputSchema,
            ownDescription(offer, visit.instructions),
          )
        : [];
    return {
      listed,
      offer,
      changes,
      schemaLosses,
      isRefused: refusals.some((it) => it.tool === listed.name),
    };
  });
  const instructions = instructionsOf(visit);
  const definitions = [...matches].map(([{ name }, offer]) => ({
    name,
    definition: definitionOf(offer),
  }));
  const told = answer && inWords(answer.parts);
  return {
    ...agent,
    ...{ api, model, reachedBy, tools, refusals, instructions },
    result:
      tool === undefined
        ? undefined
        : { tool, sent: sentIn(visit), told, flagged: Boolean(answer?.flagged) },
    // Instructions that come with the tools are counted in those.
    size: sizesOf(definitions, instructions?.comesWithTools ? "" : instructions?.told),
  };
}

/** In code mode the schema is a part of the description. */
const definitionOf = ({ name, description, inputSchema, inCode }: Offer) =>
  inCode ? { name, description } : { name, description, inputSchema };

function instructionsOf({
  instructions: sent,
  first,
  matches,
}: Visit): InstructionsView | undefined {
  if (!sent?.trim()) return undefined;
  const toldIn = (texts: string[]) => {
    const gap = gapsIn(texts.join("\n"))(sent);
    return { sent, gap, told: gap ? sent.slice(0, gap.from) + sent.slice(gap.to) : sent };
  };
  const atFirst = toldIn(stringsIn(first.body));
  const inCode = [...matches.values()].find((offer) => offer.inCode);
  const later = toldIn([inCode?.description ?? ""]);
  const comesWithTools = later.told.length > 0 && later.told.length >= atFirst.told.length;
  return { ...(comesWithTools ? later : atFirst), comesWithTools };
}

function sentIn({ call }: Visit): JsonObject | undefined {
  if (call?.ending.is === "result") return asObject(call.ending.result);
  return call?.ending.is === "error" ? { error: call.ending.error } : undefined;
}
