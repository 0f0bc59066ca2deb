// npm run clients: installs, builds and sweeps real clients, and publishes their results.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Report } from "../../cli/report/model.ts";
import type { Transport } from "../../core/codes.ts";
import { DEFAULT_ENTRIES, ENTRIES } from "../entries.ts";
import type { Known } from "../known.ts";
import { currentDigests } from "./digest.ts";
import { canIsolate, runMisfire } from "./isolated.ts";
import { amended, differences, resultsOf } from "./results.ts";
import type { Entry } from "./toolchains.ts";

/** Enough to show that a driver calls, fails, fills in a form and signs in. */
const FEW_CASES = "baseline,errors.tool_error,elicitation.form:all_types,oauth.healthy";

const words = process.argv.slice(2);
const [check, update] = ["--check", "--update"].map(takeFlag);
const firstFlag = words.findIndex((word) => word.startsWith("-"));
const sweepFlags = [
  ...(firstFlag === -1 ? [] : words.splice(firstFlag)),
  ...(check ? ["--only", FEW_CASES] : []),
];
const onlyTransport = /--transport[ =](\w+)/.exec(sweepFlags.join(" "))?.[1];
const isPartial = sweepFlags.some((flag) => /^--(only|skip|script)\b/.test(flag));
const isolate = canIsolate();
const digests = currentDigests();
const done = new Set<string>();

const unknown = words.find((word) => !ENTRIES.some(({ id }) => id === word));
if (unknown) {
  console.error(`There is no "${unknown}". Name any of ${ENTRIES.map(({ id }) => id).join(", ")}.`);
  process.exit(2);
}

for (const entry of words.length > 0
  ? ENTRIES.filter(({ id }) => words.includes(id))
  : DEFAULT_ENTRIES) {
  // A new version that breaks one driver must not hold back the others' results.
  try {
    if (!isolate && entry.kind !== undefined)
      throw new Error(
        "An agent or a gateway is run with no network, which takes Linux with unshare and ip.",
      );
    for (const command of [...(update ? entry.update : []), ...entry.install]) runOnce(command);
    for (const transport of entry.transports ?? ["http", "stdio"])
      if (transport === (onlyTransport ?? transport)) publish(entry, transport);
  } catch (error) {
    console.error(`${entry.title}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
if (!check) runOnce("npm run --silent format -- clients/known && npm run --silent docs");

function takeFlag(flag: string): boolean {
  return words.includes(flag) && words.splice(words.indexOf(flag), 1).length > 0;
}

function runOnce(command: string) {
  if (done.has(command)) return;
  console.error(`> ${command}`);
  execSync(command, { stdio: "inherit" });
  done.add(command);
}

function publish(entry: Entry, transport: Transport) {
  const file = `clients/known/${entry.id}.${transport}.json`;
  const before: Known | undefined = existsSync(file) ? readJson(file) : undefined;
  const digest = digests[entry.kind ?? "client"];
  const now = resultsOf(sweep(entry, transport), { entry, place: ENTRIES.indexOf(entry), digest });
  if (check) {
    const changes = before ? differences(before, now) : [`${file} is missing.`];
    if (changes.length > 0) throw new Error(changes.join("\n"));
  } else if (!isPartial) writeFileSync(file, JSON.stringify(now));
  else if (before) writeFileSync(file, JSON.stringify(amended(before, now)));
  else console.error(`This was a trial. Sweep all cases to write ${file}.`);
}

function sweep({ id, title, subject, only }: Entry, transport: Transport): Report {
  console.error(`\nSweeping ${title} over ${transport}…`);
  const results = `clients/results/${id}.${transport}${isPartial ? ".partial" : ""}`;
  const json = `${results}.json`;
  rmSync(json, { force: true });
  const flags = [
    "--transport",
    transport,
    "--json",
    json,
    "--html",
    `${results}.html`,
    ...(only && !isPartial ? ["--only", only] : []),
    ...sweepFlags,
  ];
  // A runtime that the command finds on PATH, such as java.
  const programs = subject[0] === "--command" ? (/^[\w.-]+(?= |$)/.exec(subject[1]) ?? []) : [];
  const exit = runMisfire(["sweep", ...subject, ...flags], { programs, isolate });
  if (exit !== 0) throw new Error(`The sweep exited with ${exit}, so nothing is kept of it.`);
  return readJson(json);
}

function readJson<T>(file: string): T {
  return JSON.parse(readFileSync(file, "utf8"));
}
