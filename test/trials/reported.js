// Bugs that people have reported in public, each planted in the careful client by itself. Each is a
// mutant with a `report`. The plants and their sentences are our own.
import { FIRST } from "./reported/first.js";
import { SECOND } from "./reported/second.js";

export const REPORTED = { ...FIRST, ...SECOND };
