// Sweeps the agents that are installed beside this file, keeps their results in ../known, and writes
// the tables of docs/agents.md. Name the agents to sweep, with any flags of misfire sweep after
// them. It needs Linux on x64, with unshare and ip.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keep, readArguments, readJson, refuse, writeTables } from "../keep.js";
import { PROGRAMS } from "./programs.js";

const IDS = Object.keys(PROGRAMS);

process.chdir(join(import.meta.dirname, "../.."));

const { named, flags } = readArguments(IDS);
if (named.length === 0) refuse(`Name the agents to sweep: ${IDS.join(" ")}`);
const transport = /--transport[ =]stdio/.test(flags.join(" ")) ? "stdio" : "http";

for (const id of named) {
  const report = sweep(id, `${id}.${transport}`, flags);
  const { name: title, version, api, model } = report.agent;
  const setting = { API: api, "Model's name": model };
  keep({ id, title, kind: "agent", transport, place: IDS.indexOf(id), version, setting }, report);
}
writeTables();

/** In a network that has only loopback, and with nothing on PATH but what a sweep needs. */
function sweep(id, name, flags) {
  const program = `clients/agents/node_modules/${PROGRAMS[id]}`;
  if (!existsSync(program))
    refuse("Install them: npm install --prefix clients/agents --ignore-scripts");
  const path = mkdtempSync(join(tmpdir(), "misfire-path-"));
  const tools = { node: process.execPath, sh: "/bin/sh", ps: "/bin/ps" };
  for (const [tool, file] of Object.entries(tools)) symlinkSync(file, join(path, tool));
  const isolated = ["--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const command = ["env", "-i", `PATH=${path}`, `HOME=${path}`, "node", "bin/misfire.js", "sweep"];
  const file = `clients/results/${name}.json`;
  const agent = ["--agent", id, "--agent-bin", program, "--json", file];
  try {
    execFileSync("unshare", [...isolated, ...command, ...agent, ...flags], { stdio: "inherit" });
    return readJson(file);
  } finally {
    rmSync(path, { recursive: true });
  }
}
