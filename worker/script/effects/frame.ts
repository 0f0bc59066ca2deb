import { defineEffect } from "../effect.ts";
import { frameSchema } from "../framing.ts";

export const frame = defineEffect(frameSchema, ({ effect: _, ...framing }) => ({ framing }));
