import { defineEffect } from "../effect.ts";
import { frameSchema, garbles } from "../framing.ts";

export const frame = defineEffect(frameSchema, ({ effect: _, ...framing }) => ({
  framing,
  hidesErrors: garbles(framing),
}));
