// Sweeps the agents that are installed beside this file, and writes the tables of docs/agents.md.
// Name the agents to sweep, with any flags of misfire sweep after them. The others are taken from
// clients/results/agents. It needs Linux on x64, with unshare and ip.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** They are installed without their scripts, so some have no link in node_modules/.bin that works. */
const PROGRAMS = {
  codex: "@openai/codex/bin/codex.js",
  claude: "@anthropic-ai/claude-code-linux-x64/claude",
  copilot: "@github/copilot-linux-x64/copilot",
  gemini: "@google/gemini-cli/bundle/gemini.js",
  qwen: "@qwen-code/qwen-code/cli-entry.js",
  opencode: "opencode-linux-x64/bin/opencode",
};
const SEVERITIES = ["high", "medium", "low"];
const RESULTS = "clients/results/agents";
const PAGE = "docs/agents.md";
const MARK = "<!-- clients/agents/matrix.js writes the rest of this page. -->";

process.chdir(join(import.meta.dirname, "../.."));
mkdirSync(RESULTS, { recursive: true });

const words = process.argv.slice(2);
const firstFlag = words.findIndex((word) => word.startsWith("-"));
const flags = firstFlag === -1 ? [] : words.splice(firstFlag);
const unknown = words.find((id) => !Object.hasOwn(PROGRAMS, id));
if (unknown)
  refuse(`There is no agent "${unknown}". They are ${Object.keys(PROGRAMS).join(", ")}.`);

const transport = /--transport[ =]stdio/.test(flags.join(" ")) ? "stdio" : "http";
const nameOf = (id, transport) => (transport === "stdio" ? `${id}.stdio` : id);

for (const id of words) {
  const name = nameOf(id, transport);
  sweep(id, name, flags);
  const high = read(name).findings.flatMap(({ severity, cases }) =>
    severity === "high" ? cases : [],
  );
  const again = ["--transport", transport, "--only", high.join(",")];
  if (high.length > 0) sweep(id, `${name}.again`, again);
}

const parts = [...results("Over HTTP", "http"), ...results("Over stdio", "stdio")];
if (parts.length === 0) refuse(`Name the agents to sweep: ${Object.keys(PROGRAMS).join(" ")}`);
const [written] = readFileSync(PAGE, "utf8").split(MARK);
writeFileSync(PAGE, `${[written + MARK, ...parts].join("\n\n")}\n`);

function results(heading, transport) {
  const names = Object.keys(PROGRAMS).map((id) => nameOf(id, transport));
  const reports = names.filter(read).map(confirmed);
  return reports.length > 0 ? [`### ${heading}`, matrix(reports), coverage(reports)] : [];
}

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
  const agent = ["--agent", id, "--agent-bin", program, "--json", `${RESULTS}/${name}.json`];
  try {
    execFileSync("unshare", [...isolated, ...command, ...agent, ...flags], { stdio: "inherit" });
  } finally {
    rmSync(path, { recursive: true });
  }
}

function read(name) {
  const file = `${RESULTS}/${name}.json`;
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** An agent's report, with only those high findings that its second sweep showed too. */
function confirmed(id) {
  const report = read(id);
  if (report.stopped) refuse(`The sweep of ${id} stopped. ${report.stopped.message}`);
  const again = read(`${id}.again`);
  const later = again?.startedAt > report.startedAt ? again.findings : [];
  const findings = report.findings.filter(
    ({ severity, cause }) => severity !== "high" || later.some((it) => it.cause === cause),
  );
  return { ...report, findings };
}

function matrix(reports) {
  const all = reports.flatMap(({ findings }) => findings);
  const rows = [...Map.groupBy(all, ({ cause }) => cause).values()]
    .sort(([a], [b]) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .map((alike) => {
      const [{ cause, severity, title }] = alike;
      const shown = alike.flatMap((finding) => finding.cases);
      const showing = new Set(shown);
      const [[commonest]] = [...Map.groupBy(shown, (id) => id)].sort(
        ([, a], [, b]) => b.length - a.length,
      );
      const cell = (report) => {
        const own = report.findings.find((finding) => finding.cause === cause);
        if (own) return `**${own.cases.length}**`;
        const tried = report.cases.filter(({ id }) => showing.has(id));
        return tried.some(isJudged) ? "" : "?";
      };
      return [severity, title, `\`${commonest}\``, ...reports.map(cell)];
    });
  return table(["Severity", "Finding", "As in", ...reports.map(({ agent }) => agent.name)], rows);
}

function isJudged({ reached, applicable, unjudged }) {
  return reached && applicable && unjudged.length === 0;
}

function coverage(reports) {
  const rows = reports.map(({ agent, cases, totals }) => [
    agent.name,
    agent.version,
    agent.api,
    `\`${agent.model}\``,
    cases.length,
    ...["findings", "clean", "unjudged", "unreached", "inapplicable"].map((it) => totals[it]),
  ]);
  const head = ["Agent", "Version", "API", "Model's name", "Cases swept", "With findings", "Clean"];
  return table([...head, "Not judged", "Not reached", "Do not apply"], rows);
}

function table(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}
