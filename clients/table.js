// Sweeps each real client, and writes the tables of docs/clients.md from what they did.
// Name some drivers to sweep only those, and take the others from clients/results.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CLIENTS = [
  { id: "sdk-1", title: "SDK 1.x", package: "@modelcontextprotocol/sdk" },
  {
    id: "sdk-2-legacy",
    title: "SDK 2.x legacy",
    package: "@modelcontextprotocol/client",
    driver: ["sdk-2.js", "{url}", "legacy"],
  },
  { id: "sdk-2", title: "SDK 2.x modern", package: "@modelcontextprotocol/client" },
  { id: "ai-sdk", title: "AI SDK", package: "@ai-sdk/mcp" },
  { id: "langchain", title: "LangChain", package: "@langchain/mcp-adapters" },
  { id: "openai-agents", title: "OpenAI Agents", package: "@openai/agents" },
];
const PAGE = "docs/clients.md";
const MARK = "<!-- npm run clients writes the rest of this page. -->";

process.chdir(join(import.meta.dirname, ".."));

const named = process.argv.slice(2);
const ids = CLIENTS.map(({ id }) => id);
const unknown = named.find((name) => !ids.includes(name));
if (unknown) {
  console.error(`There is no driver "${unknown}". The drivers are ${ids.join(", ")}.`);
  process.exit(2);
}

for (const client of CLIENTS) if (named.length === 0 || named.includes(client.id)) sweep(client);
const [written] = readFileSync(PAGE, "utf8").split(MARK);
writeFileSync(PAGE, `${written}${MARK}\n\n${versions()}\n\n${tables()}\n`);

function commandOf({ id, driver = [`${id}.js`] }) {
  return ["node", `clients/drivers/${driver[0]}`, ...driver.slice(1)];
}

function sweep(client) {
  console.error(`Sweeping ${client.title}…`);
  const results = `clients/results/${client.id}`;
  const flags = ["--timeout", "40", "--json", `${results}.json`, "--html", `${results}.html`];
  execFileSync(
    process.execPath,
    ["bin/misfire.js", "sweep", ...flags, "--", ...commandOf(client)],
    {
      stdio: ["ignore", "ignore", "inherit"],
    },
  );
}

function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

function table(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function versions() {
  const { dependencies } = readJson("clients/package.json");
  const rows = CLIENTS.map((client) => [
    client.title,
    `\`${client.package}\` ${dependencies[client.package]}`,
    `\`${commandOf(client).join(" ")}\``,
  ]);
  return `## Versions\n\nOn Node ${process.versions.node}.\n\n${table(["Column", "Package", "Command that is swept"], rows)}`;
}

function tables() {
  const sweeps = CLIENTS.map(({ id }) => readJson(`clients/results/${id}.json`).cases);
  const head = ["Case", ...CLIENTS.map(({ title }) => title)];
  const row = ({ id }) => [
    `\`${id}\``,
    ...sweeps.map((cases) => cell(cases.find((each) => each.id === id))),
  ];
  const sections = Map.groupBy(sweeps[0], (result) => (isOAuth(result) ? "OAuth" : "MCP"));
  return [...sections]
    .map(([name, results]) => `## ${name} cases\n\n${table(head, results.map(row))}`)
    .join("\n\n");
}

function isOAuth({ scenario }) {
  return scenario.startsWith("oauth.");
}

/** The key is in docs/clients.md. */
function cell(result) {
  if (!result?.reached) return "–";
  const { outcome = "killed", stage = "call", next, tools } = result.client.output ?? {};
  const { retries, resumes, repeatedExecutions, authorizations, tokenRefreshes } = result.facts;
  const word = (each) => ({ success: "ok", tool_error: "tool error" })[each] ?? each;
  const count = (number, one, many) => number > 0 && `${number} ${number === 1 ? one : many}`;
  return [
    stage === "call" ? word(outcome) : `**${word(outcome)} at ${stage}**`,
    next !== undefined && next !== "success" && `**then ${word(next)}**`,
    result.scenario.startsWith("catalog.") && tools !== undefined && `${tools} listed`,
    isOAuth(result)
      ? [
          count(authorizations, "sign-in", "sign-ins"),
          count(tokenRefreshes, "refresh", "refreshes"),
        ]
      : count(resumes, "resume", "resumes") || count(retries, "retry", "retries"),
    repeatedExecutions > 0 && "**ran twice**",
  ]
    .flat()
    .filter(Boolean)
    .join(", ");
}
