// The careful client, changed as the mutant or the sound client of this name says:
//   without  the repairs to leave out
//   inner    a repair that comes first, so its `fetch` sees the bytes as they arrive
//   outer    a repair that comes last, and wraps the others
//   members  given the driver's members, gives those to replace
//   states   options for `drive`
import { REPAIRS } from "../../clients/careful/index.ts";
import { carefulMembers } from "../../clients/drivers/careful-members.js";
import { drive } from "../../clients/drivers/drive.js";
import { MUTANTS } from "./mutants.js";
import { REPORTED } from "./reported.js";
import { SOUND } from "./sound.js";

const name = process.argv[2];
const variant = MUTANTS[name] ?? REPORTED[name] ?? SOUND[name];
if (!variant) throw new Error(`No mutant or sound client is named ${name}.`);
const { without = [], inner, outer, members, states } = variant;
const kept = Object.keys(REPAIRS).filter((repair) => !without.includes(repair));
const repairs = [inner, ...kept.map((repair) => REPAIRS[repair]), outer].filter(Boolean);

await drive((target) => {
  const careful = carefulMembers({ ...target, ...states }, repairs);
  return { ...careful, ...members?.(careful) };
}, states);
