import type { Expectation } from "../expectation.ts";
import * as registry from "./registry.ts";

export type ExpectationName = keyof typeof registry;

export const EXPECTATIONS: Record<ExpectationName, Expectation> = registry;

export const EXPECTATION_NAMES = Object.keys(registry)
  .filter((name): name is ExpectationName => name in registry)
  .sort();
