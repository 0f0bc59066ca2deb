/** A gateway's recipe says how to start it in front of Misfire, and where it then serves. */

import * as z from "zod";
import type { Transport } from "../../core/codes.ts";
import { Installed } from "../recipes/installed.ts";
import { type Kind, recipeSchema, WrittenRecipe } from "../recipes/recipe.ts";
import { BUILT_IN } from "./built-in.ts";

const schema = recipeSchema.extend({
  serves: z
    .string()
    .regex(
      /^(stdio|http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\{port\}(\/.*)?)$/,
      'Give "stdio", or a URL such as "http://127.0.0.1:{port}/mcp". Cases run side by side, so each has a port of its own.',
    ),
});

type GatewayRecipe = z.infer<typeof schema>;
export type Gateway = Installed<GatewayRecipe>;

export const GATEWAYS: Kind<GatewayRecipe> = {
  noun: "gateway",
  builtIn: BUILT_IN,
  schema,
  placeholders: ["port"],
  patches: [],
};

/** The transport is that of its upstream. By default the recipe decides it. */
export function gatewayOf(
  nameOrFile: string,
  program: string | undefined,
  chosen: Transport | undefined,
): { gateway: Gateway; transport: Transport } {
  const written = new WrittenRecipe(GATEWAYS, nameOrFile);
  const transport = chosen ?? written.transport;
  const [recipe, withSecondServer] = [written.on(transport), written.on(transport, "isolation")];
  return { gateway: new Installed({ nameOrFile, program, recipe, withSecondServer }), transport };
}
