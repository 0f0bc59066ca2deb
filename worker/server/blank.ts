import type { JsonObject } from "../../core/json.ts";

/** Marks a result that the user's own server is to give. Its value replaces some of the params. */
export const BLANK = "misfire/blank";

/** `least` is the smallest result that the SDK takes for the method. */
export const blank = <T extends object>(least: T, replacing: JsonObject = {}) => ({
  ...least,
  [BLANK]: replacing,
});
