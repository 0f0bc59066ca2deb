// What the sweeps of clients and of agents share: their arguments, and the keeping of their results.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

export const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

export function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** The names on the command line, and the flags of misfire sweep that follow them. */
export function readArguments(ids) {
  const named = process.argv.slice(2);
  const firstFlag = named.findIndex((word) => word.startsWith("-"));
  const flags = firstFlag === -1 ? [] : named.splice(firstFlag);
  const unknown = named.find((id) => !ids.includes(id));
  if (unknown) refuse(`There is no "${unknown}". Name any of ${ids.join(", ")}.`);
  return { named, flags };
}

const resultOf = ({ status, findings }) =>
  findings.length > 0 ? findings.map(({ cause }) => cause) : status;

/** Stores a sweep's results in known/. The other cases keep theirs, if the version is the same. */
export function keep(about, report) {
  if (report.stopped) refuse(`The sweep of ${about.title} stopped. ${report.stopped.message}`);
  const file = `clients/known/${about.id}.${about.transport}.json`;
  const before = existsSync(file) && readJson(file);
  const kept = before?.version === about.version ? before : { causes: {}, cases: {} };

  const cases = { ...kept.cases };
  const causes = { ...kept.causes };
  for (const swept of report.cases) {
    cases[swept.id] = resultOf(swept);
    for (const { cause, title, severity } of swept.findings) causes[cause] = { title, severity };
  }
  const shown = Object.values(cases).flat();
  for (const cause of Object.keys(causes)) if (!shown.includes(cause)) delete causes[cause];
  writeFileSync(file, JSON.stringify({ ...about, causes, cases }));
}

export function writeTables() {
  for (const script of [["format", "--", "clients/known"], ["docs"]])
    execFileSync("npm", ["run", "--silent", ...script], { stdio: "inherit" });
}
