// Sweeps each real client, and writes the tables of docs/clients.md from their findings.
// Name some clients to sweep only those, and take the others from clients/results.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { SEVERITIES } from "../findings/types.ts";

const PYTHON = "clients/.python/bin/python";
const SDK_2 = "@modelcontextprotocol/client";
const CLIENTS = [
  ["sdk-1", "SDK 1", "@modelcontextprotocol/sdk", "node clients/drivers/sdk-1.js"],
  ["sdk-2-legacy", "SDK 2 legacy", SDK_2, "node clients/drivers/sdk-2.js legacy"],
  ["sdk-2", "SDK 2", SDK_2, "node clients/drivers/sdk-2.js"],
  ["langchain", "LangChain", "@langchain/mcp-adapters", "node clients/drivers/langchain.js"],
  ["openai-agents", "OpenAI Agents", "@openai/agents", "node clients/drivers/openai-agents.js"],
  ["ai-sdk", "AI SDK", "@ai-sdk/mcp", "node clients/drivers/ai-sdk.js"],
  ["python-mcp", "Python SDK", "mcp", `${PYTHON} clients/drivers/python_mcp.py`],
  ["fastmcp", "FastMCP", "fastmcp", `${PYTHON} clients/drivers/python_fastmcp.py`],
].map(([id, title, library, command]) => ({ id, title, library, command }));
/** Those whose drivers can start a process. */
const ON_STDIO = CLIENTS.filter(({ id }) => /^(sdk|python-mcp)/.test(id)).map((client) => ({
  ...client,
  transport: "stdio",
}));
const PAGE = "docs/clients.md";
const MARK = "<!-- npm run clients writes the rest of this page. -->";
const STATUSES = {
  findings: "With findings",
  clean: "Clean",
  unjudged: "Could not be judged",
  unreached: "Not reached",
  inapplicable: "Does not apply",
};

process.chdir(join(import.meta.dirname, ".."));

const named = process.argv.slice(2);
const ids = CLIENTS.map(({ id }) => id);
const unknown = named.find((name) => !ids.includes(name));
if (unknown) refuse(`There is no client "${unknown}". The clients are ${ids.join(", ")}.`);

const chosen = CLIENTS.filter(({ id }) => named.length === 0 || named.includes(id));
if (chosen.some(({ command }) => command.startsWith(PYTHON)) && !existsSync(PYTHON)) {
  refuse(
    "Install the Python clients: micromamba create -p ./clients/.python -f clients/environment.yml",
  );
}
const ALL = [...CLIENTS, ...ON_STDIO];
const resultOf = ({ id, transport }) => `clients/results/${id}${transport ? ".stdio" : ""}`;
for (const client of ALL) if (chosen.some(({ id }) => id === client.id)) sweep(client);

const missing = new Set(
  ALL.filter((it) => !existsSync(`${resultOf(it)}.json`)).map(({ id }) => id),
);
if (missing.size > 0) refuse(`To write ${PAGE}, sweep the others too: ${[...missing].join(" ")}`);
const [written] = read(PAGE).split(MARK);
const parts = [results("Over HTTP", CLIENTS), results("Over stdio", ON_STDIO), versions()];
writeFileSync(PAGE, `${[written + MARK, ...parts].join("\n\n")}\n`);

function results(heading, clients) {
  const titles = clients.map(({ title }) => title);
  const reports = clients.map((client) => JSON.parse(read(`${resultOf(client)}.json`)));
  const lead = "A number is how many cases showed the finding, or had the result.";
  return [`## ${heading}`, lead, matrix(titles, reports), coverage(titles, reports)].join("\n\n");
}

function sweep(client) {
  const { title, command, transport = "http" } = client;
  console.error(`Sweeping ${title} over ${transport}…`);
  const files = ["--json", `${resultOf(client)}.json`, "--html", `${resultOf(client)}.html`];
  const words = ["sweep", "--transport", transport, ...files, "--", ...command.split(" ")];
  execFileSync(process.execPath, ["bin/misfire.js", ...words], {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, PYTHONPATH: "driver" },
  });
}

function matrix(titles, reports) {
  const all = reports.flatMap(({ findings }) => findings);
  const rank = ([{ severity }]) => SEVERITIES.indexOf(severity);
  const rows = [...Map.groupBy(all, ({ cause }) => cause).values()]
    .sort((a, b) => rank(a) - rank(b) || b.length - a.length)
    .map(([{ cause, severity, title }]) => [
      title,
      severity,
      ...reports.map(({ findings }) => findings.find((it) => it.cause === cause)?.cases.length),
    ]);
  return table(["Finding", "Severity", ...titles], rows);
}

function coverage(titles, reports) {
  const rows = Object.entries(STATUSES).map(([status, words]) => [
    words,
    ...reports.map(({ totals }) => totals[status]),
  ]);
  return table(["Cases", ...titles], rows);
}

function versions() {
  const pinned = {
    ...JSON.parse(read("clients/package.json")).dependencies,
    ...Object.fromEntries(
      parse(read("clients/environment.yml")).dependencies.map((each) => each.split("=")),
    ),
  };
  const rows = CLIENTS.map(({ title, library, command }) => [
    title,
    `\`${library}\` ${pinned[library]}`,
    `\`${command}\``,
  ]);
  const runtimes = `On Node ${process.versions.node} and Python ${pinned.python}.`;
  return `## Versions\n\n${runtimes}\n\n${table(["Client", "Package", "Command that is swept"], rows)}`;
}

function table(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function read(path) {
  return readFileSync(path, "utf8");
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}
