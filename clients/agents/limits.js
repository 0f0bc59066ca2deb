// Previews the probe tools in the agents that are installed beside this file, and writes
// docs/agent-limits.md. It needs Linux on x64, with unshare and ip.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILT_IN } from "../../cli/agents/built-in.ts";
import { runMisfire } from "../publish/isolated.ts";
import { pageOf } from "./limits-page.js";
import { RESULTS } from "./probes.js";
import { PROGRAMS } from "./programs.js";

process.chdir(join(import.meta.dirname, "../.."));
const FOLDER = "clients/results/limits";
mkdirSync(FOLDER, { recursive: true });

/** The built-in recipes, each with the path of the program that is installed here. */
const agents = [...BUILT_IN].flatMap(([id, recipe]) => {
  const program = resolve("clients/agents/node_modules", PROGRAMS[id]);
  writeFileSync(`${FOLDER}/${id}.json`, JSON.stringify({ ...recipe, program }));
  return ["--agent", `${FOLDER}/${id}.json`];
});

const previews = Object.keys(RESULTS).map((tool) => {
  const file = `${FOLDER}/${tool}.json`;
  const server = ["--server", "node clients/agents/probes.js"];
  const exit = runMisfire(["preview", ...server, ...agents, "--tool", tool, "--json", file]);
  if (exit !== 0) process.exit(2);
  return [tool, JSON.parse(readFileSync(file, "utf8"))];
});
writeFileSync("docs/agent-limits.md", pageOf(Object.fromEntries(previews)));
