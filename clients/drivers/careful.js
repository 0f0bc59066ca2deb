// It runs from the root install alone, on a Node that reads TypeScript (22.18 or later).
import { REPAIRS } from "../careful/index.ts";
import { carefulMembers } from "./careful-members.js";
import { drive } from "./drive.js";

await drive((target) => carefulMembers(target, Object.values(REPAIRS)));
