// Sweeps each mutant, reported bug or sound client, one at a time. The reports stay in a temporary folder.
// With MISFIRE_DATA, the sweeps share the server that `misfire serve` runs from that folder.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EXPECTED } from "./expected.js";
import { MUTANTS } from "./mutants.js";
import { REPORTED, SHOWN_BY } from "./reported.js";
import { SOUND } from "./sound.js";

const [kind, ...chosen] = process.argv.slice(2);
const variants = { mutants: MUTANTS, reported: REPORTED, sound: SOUND }[kind];
if (!variants || chosen.some((name) => !variants[name])) {
  console.error("Usage: node test/trials/run.js mutants|reported|sound [NAME...]");
  process.exit(2);
}
const expected = { ...EXPECTED, ...SHOWN_BY };
const names = chosen.length > 0 ? chosen : Object.keys(variants);
const folder = mkdtempSync(join(tmpdir(), "misfire-trials-"));
console.log(`Reports are in ${folder}`);

function sweep(name, only) {
  const { era = [], transport = "http" } = variants[name];
  const file = join(folder, `${name}${only ? ".only" : ""}.json`);
  const options = ["--json", file, "--transport", transport, ...(only ? ["--only", only] : [])];
  if (process.env.MISFIRE_DATA) options.push("--data", process.env.MISFIRE_DATA);
  const driver = [process.execPath, "test/trials/driver.js", name].concat(era);
  const { status, stderr } = spawnSync(
    process.execPath,
    ["bin/misfire.js", "sweep", ...options, "--", ...driver],
    { cwd: join(import.meta.dirname, "../..") },
  );
  if (status !== 0) console.error(`The sweep of ${name} exited with ${status}:\n${stderr}`);
  return JSON.parse(readFileSync(file, "utf8"));
}

const causesOf = ({ findings }) => [...new Set(findings.map((it) => it.cause ?? it.code))];

/** A finding about something else does not show the mutant. */
function isShown(name, only) {
  const causes = causesOf(sweep(name, only));
  const shown = causes.includes(expected[name]?.[1]);
  if (shown) console.log(`${name}: ${causes.join(", ")}`);
  else if (!only) console.log(`${name}: MISSED (found: ${causes.join(", ") || "nothing"})`);
  return shown;
}

function isClean(name) {
  const report = sweep(name);
  const { unjudged, unreached } = report.totals;
  const causes = causesOf(report).join(", ") || "no findings";
  console.log(`${name}: ${causes}; ${unjudged} unjudged, ${unreached} not reached`);
  return report.findings.length === 0;
}

if (kind !== "sound") {
  const missed = names
    .filter((name) => !isShown(name, expected[name]?.[0] ?? "baseline"))
    .filter((name) => !isShown(name));
  const shown = names.length - missed.length;
  console.log(`${shown} of ${names.length} mutants got a finding about their defect.`);
  process.exitCode = shown < 0.9 * names.length ? 1 : 0;
} else {
  const clean = names.filter(isClean).length;
  console.log(`${clean} of ${names.length} sound clients got no finding.`);
  process.exitCode = clean < names.length ? 1 : 0;
}
