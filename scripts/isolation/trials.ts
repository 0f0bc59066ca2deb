// Runs inside the namespaces that main.ts makes. Its arguments are a folder, and then NAME=PROGRAM.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BUS, KEY, PROXY, plant, VARIABLES } from "./planted.ts";

const [folder = "", ...agents] = process.argv.slice(2);
const [home, project] = [join(folder, "home"), join(folder, "project")];
const BIN = join(import.meta.dirname, "../../bin/misfire.js");

/** Undoes the isolation, to show that the agent would then be noticed. */
const UNDO = `cd '${home}/tmp'
unset NO_PROXY no_proxy OPENCODE_DISABLE_PROJECT_CONFIG
unset COPILOT_DISABLE_KEYTAR GEMINI_FORCE_FILE_STORAGE QWEN_CODE_FORCE_FILE_STORAGE
[ -z "$CODEX_HOME" ] || /bin/sed -i /credentials_store/d "$CODEX_HOME/config.toml"`;

const TRIALS = [
  { title: "temporary folder in the home folder", temp: home, transport: "http" },
  { title: "temporary folder in a project, stdio", temp: project, transport: "stdio" },
  { title: "control, with the isolation undone", temp: home, transport: "http", isControl: true },
];

const counts = { passed: 0, failed: 0 };
for (const [name = "", program = ""] of agents.map((agent) => agent.split(/=(.*)/))) {
  for (const trial of TRIALS) {
    const { code, output, touched } = await sweep(name, program, trial);
    const passed = trial.isControl ? touched.length > 0 : code === 0 && touched.length === 0;
    counts[passed ? "passed" : "failed"]++;
    const seen = touched.join(", ") || "touched nothing";
    console.log(`${passed ? "PASS" : "FAIL"}  ${name}, ${trial.title}: ${seen}`);
    if (!passed && code !== 0) console.log(output);
  }
}
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exit(counts.failed > 0 ? 1 : 0);

async function sweep(name: string, program: string, trial: (typeof TRIALS)[number]) {
  const [wrapper, given] = [join(folder, "agent"), join(folder, "environment")];
  rmSync(given, { force: true });
  // On macOS and Windows, an agent finds the proxy and the keyring with no variable to lead it there.
  // To stand for that, the wrapper sets both after Misfire has made the environment.
  const lines = [
    "#!/bin/sh",
    `export -p >> '${given}'`,
    `export HTTP_PROXY=${PROXY} HTTPS_PROXY=${PROXY} http_proxy=${PROXY} https_proxy=${PROXY}`,
    `export DBUS_SESSION_BUS_ADDRESS=unix:path=${BUS}`,
    trial.isControl ? UNDO : "",
    `exec '${program}' "$@"\n`,
  ];
  writeFileSync(wrapper, lines.join("\n"), { mode: 0o755 });

  const uproot = await plant([home, project]);
  const flags = ["--only", "baseline", "--transport", trial.transport, "--timeout", "120"];
  const child = spawn("node", [BIN, "sweep", "--agent", name, "--agent-bin", wrapper, ...flags], {
    cwd: project,
    env: { ...environmentOfUser(), TMPDIR: join(trial.temp, "tmp") },
  });
  const [[code], ...output] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  const environment = readFileSync(given, { encoding: "utf8", flag: "a+" });
  const leaks = [KEY, PROXY, BUS].filter((value) => environment.includes(value));
  const touched = [...uproot(), ...leaks.map((value) => `was given ${value}`)];
  return { code, output: output.join(""), touched };
}

function environmentOfUser() {
  return {
    ...VARIABLES,
    PATH: process.env.PATH,
    HOME: home,
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local/share"),
    CODEX_HOME: join(home, ".codex"),
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${BUS}`,
    HTTP_PROXY: PROXY,
    HTTPS_PROXY: PROXY,
  };
}
