import pMap from "p-map";
import { withRuns } from "../attempt/runs.ts";
import { type TargetOptions, urlVia, withServer } from "../target.ts";
import { print, printTable } from "../terminal.ts";
import { probes } from "./probes.ts";
import { describeResponse, rawCall } from "./raw-call.ts";

const CONCURRENCY = 6;
/** On top of the longest scripted wait. */
const PATIENCE_MS = 15_000;

export interface Options extends TargetOptions {
  silence: number;
}

export const doctorCommand = (options: Options): Promise<void> =>
  withServer(options, "private", async ({ api }) => {
    const silenceMs = options.silence * 1000;
    const findings = await withRuns(api, { name: "doctor" }, (runs) =>
      pMap(
        probes(silenceMs),
        async ({ fault, id, params, hangUpAfterMs = silenceMs + PATIENCE_MS, listens, intact }) => {
          const { seen, run } = await runs.make(
            { scenario: id, params, label: "misfire doctor" },
            // The server may hand out another address, but the way to this one is in question.
            (armed) => rawCall(urlVia(api, armed), hangUpAfterMs, listens),
          );
          return { fault, id, intact: intact(seen, run.facts), arrived: describeResponse(seen) };
        },
        { concurrency: CONCURRENCY },
      ),
    );

    printTable([
      ["FAULT", "ARRIVES", "CASE", "WHAT CAME BACK"],
      ...findings.map(({ fault, intact, id, arrived }) => [
        fault,
        intact ? "intact" : "CHANGED",
        id,
        arrived,
      ]),
    ]);
    const intact = findings.filter((finding) => finding.intact).length;
    print(`\n${intact} of ${findings.length} arrive intact through ${api.address.url}.`);
    if (intact === findings.length) return;
    print(
      "For the others, a client there meets another fault than the case describes. Run those locally.",
    );
    process.exitCode = 1;
  });
