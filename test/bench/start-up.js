import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { launchMisfire, median, sample, timed } from "./tools.js";

const BIN = join(import.meta.dirname, "../../bin/misfire.js");
const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "b", version: "1" },
  },
});

/** From the launch to the first output, which must have `expected` in it. */
async function firstOutputMs(args, expected) {
  let child;
  const ms = await timed(async () => {
    child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.on("error", () => {}).write(`${INITIALIZE}\n`);
    const [output] = await once(child.stdout, "data");
    if (!output.includes(expected)) throw new Error(`It printed ${output}`);
  });
  child.stdin.end();
  await once(child, "close");
  return ms;
}

/** `misfire stdio` beside a bare Node process, in turns. */
export async function stdio(report) {
  await using misfire = await launchMisfire();
  const command = [BIN, "stdio", "--data", misfire.data];
  let armed = 0;
  const ways = {
    "the current run": () => command,
    "a restart with --scenario": () => [...command, "--scenario", "baseline"],
    // Another parameter makes it another run.
    "a first start with --param": () => [
      ...command,
      "--scenario",
      "errors.tool_error",
      "--param",
      `times=${++armed}`,
    ],
  };
  for (const [way, words] of Object.entries(ways))
    await compare(report, `stdio, ${way}`, words, "protocolVersion");
}

/** Each command loads its flags, and what it needs for its work only when it begins that. */
export async function commands(report) {
  for (const name of [
    "",
    "serve",
    "call",
    "stdio",
    "scenarios",
    "use",
    "tail",
    "sweep",
    "check",
    "doctor",
  ]) {
    const words = [name, "--help"].filter(Boolean);
    await compare(report, words.join(" "), () => [BIN, ...words], "Usage");
  }
}

async function compare(report, what, words, expected) {
  const pairs = await sample(21, async () => ({
    bare: await firstOutputMs(["-e", "console.log('up')"], "up"),
    own: await firstOutputMs(words(), expected),
  }));
  const [bare, own] = ["bare", "own"].map((name) => median(pairs.map((pair) => pair[name])));
  report(`${what} / bare Node (${own.toFixed(0)} / ${bare.toFixed(0)} ms)`, own / bare, { max: 4 });
}
