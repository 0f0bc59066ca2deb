import { changeSchema } from "../change.ts";
import { defineEffect } from "../effect.ts";

export const change = defineEffect(changeSchema, (effect) => ({
  stop: {
    at: effect.at,
    run({ controls, strike }) {
      if (controls.change(effect)) strike();
    },
  },
}));
