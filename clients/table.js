// Sweeps real clients, keeps their results in known/, and writes the tables of docs/clients.md.
// Name some clients to sweep only those. Any flags of misfire sweep may follow, such as --only.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { keep, readArguments, readJson, refuse, writeTables } from "./keep.js";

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
].map(([id, title, library, command], place) => ({ id, title, library, command, place }));
/** Those whose drivers can start a process. */
const ON_STDIO = /^(sdk|python-mcp)/;

process.chdir(join(import.meta.dirname, ".."));

const { named, flags } = readArguments(CLIENTS.map(({ id }) => id));
const chosen = CLIENTS.filter(({ id }) => named.length === 0 || named.includes(id));
if (chosen.some(({ command }) => command.startsWith(PYTHON)) && !existsSync(PYTHON)) {
  refuse(
    "Install the Python clients: micromamba create -p ./clients/.python -f clients/environment.yml",
  );
}

const conda = parse(readFileSync("clients/environment.yml", "utf8")).dependencies;
const pinned = {
  ...readJson("clients/package.json").dependencies,
  ...Object.fromEntries(conda.map((each) => each.split("="))),
};

for (const client of chosen) {
  for (const transport of ON_STDIO.test(client.id) ? ["http", "stdio"] : ["http"])
    sweep(client, transport);
}
writeTables();

function sweep({ id, title, library, command, place }, transport) {
  console.error(`Sweeping ${title} over ${transport}…`);
  const result = `clients/results/${id}.${transport}`;
  const files = ["--json", `${result}.json`, "--html", `${result}.html`];
  const words = [
    "sweep",
    "--transport",
    transport,
    ...files,
    ...flags,
    "--",
    ...command.split(" "),
  ];
  execFileSync(process.execPath, ["bin/misfire.js", ...words], {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, PYTHONPATH: "driver" },
  });
  const setting = {
    Package: library,
    Runtime: command.startsWith(PYTHON)
      ? `Python ${pinned.python}`
      : `Node ${process.versions.node}`,
    "Command that is swept": command,
  };
  const about = { id, title, kind: "client", transport, place, version: pinned[library], setting };
  keep(about, readJson(`${result}.json`));
}
