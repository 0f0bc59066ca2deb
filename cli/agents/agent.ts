/** An agent's recipe says how to run it headless, against a stand-in model. */

import * as z from "zod";
import type { Transport } from "../../core/codes.ts";
import { Installed } from "../recipes/installed.ts";
import { type Kind, recipeSchema, WrittenRecipe } from "../recipes/recipe.ts";
import { BUILT_IN } from "./built-in.ts";

const schema = recipeSchema.extend({
  /** What the settings call the server. They call the second one "healthy". */
  server: z.string().default("misfire"),
  /** Names of tools that the agent hides from the model, only because this recipe does not approve them. */
  unapproved: z.array(z.string()).default([]),
});

export type AgentRecipe = z.infer<typeof schema>;
export type Agent = Installed<AgentRecipe>;

export const AGENTS: Kind<AgentRecipe> = {
  noun: "agent",
  builtIn: BUILT_IN,
  schema,
  placeholders: ["model", "prompt"],
  patches: ["preview"],
};

/** A sweep names its transport. A preview takes HTTP if the recipe has it. */
export function agentOf(
  nameOrFile: string,
  program: string | undefined,
  purpose: Transport | "preview",
): Agent {
  const written = new WrittenRecipe(AGENTS, nameOrFile);
  if (purpose === "preview") {
    const recipe = written.on(written.transport, "preview");
    return new Installed({ nameOrFile, program, recipe, withSecondServer: recipe });
  }
  const [recipe, withSecondServer] = [written.on(purpose), written.on(purpose, "isolation")];
  return new Installed({ nameOrFile, program, recipe, withSecondServer });
}
