// Records what a client does for replay.test.js and audit.test.js:
//   node test/findings/corpus/record.js NAME [--transport stdio] [--only IDS] [--legacy] (--agent A --agent-bin FILE | -- COMMAND)
import { writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { brotliCompressSync, constants } from "node:zlib";
import pMap from "p-map";
import { Api, stringify } from "../../../cli/api.ts";
import { legacyFormOf } from "../../../cli/attempt/eras.ts";
import { Runner } from "../../../cli/attempt/runner.ts";
import { withRuns } from "../../../cli/attempt/runs.ts";
import { chooseSubject } from "../../../cli/subject.ts";
import { selectCases } from "../../../cli/sweep/cases.ts";
import { startMisfire } from "../../../dist/cli/index.js";

/** A few cases answer with many megabytes. */
const MAX_CHARACTERS = 1_000_000;

const text = { type: "string" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    transport: { ...text, default: "http" },
    only: text,
    legacy: { type: "boolean" },
    agent: text,
    "agent-bin": text,
  },
});
const [name, ...command] = positionals;
const { transport, only, legacy, agent, "agent-bin": agentBin } = values;

await using misfire = await startMisfire();
const api = new Api(misfire);
const program = { command, transport, timeoutMs: 20_000, roomForPlan: true };
const { launcher } = await chooseSubject(program, { agent, agentBin });
const { cases, controls } = await selectCases(api, { transport, only: only?.split(",") });

const lines = await withRuns(api, {}, async (runs) => {
  const runner = new Runner(runs, launcher, { controls, name });
  const { failure } = await runner.calibrate();
  if (failure) throw new Error(failure);
  const record = async (each) => {
    const { attempt } = await runner.examine(legacy ? legacyFormOf(each) : each);
    return attempt ? stringify({ id: each.about.id, ...attempt.recording }) : "";
  };
  return pMap(cases, record, { concurrency: agent ? 3 : 8 }).finally(() => launcher.close());
});

const kept = lines.filter((line) => line && line.length < MAX_CHARACTERS).join("\n");
const anywhere = [process.cwd(), homedir(), tmpdir()].reduce(
  (rest, folder) => rest.replaceAll(`${folder}/`, "./"),
  kept,
);
const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 10 };
writeFileSync(
  new URL(`${name}.jsonl.br`, import.meta.url),
  brotliCompressSync(anywhere, { params }),
);
