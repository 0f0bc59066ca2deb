// Realistic bugs, each put into the careful client by itself. driver.js explains the fields.
import { CALLS } from "./mutants/calls.js";
import { CONNECTIONS } from "./mutants/connections.js";

export const MUTANTS = { ...CALLS, ...CONNECTIONS };
