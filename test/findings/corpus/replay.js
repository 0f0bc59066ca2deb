import { readdirSync, readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { parseKeepingDigits } from "../../../core/numbers.ts";
import { statusOf } from "../../../findings/finding.ts";
import { transcribe } from "../../../findings/from/index.ts";
import { judge } from "../../../findings/judge.ts";
import { caseOf } from "../evidence.js";

const ENDING = ".jsonl.br";

export const CLIENTS = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(ENDING))
  .map((file) => file.slice(0, -ENDING.length));

/** The judgement of each case that was recorded of a client, by the case's id. */
export function replay(client) {
  const file = readFileSync(new URL(client + ENDING, import.meta.url));
  const lines = brotliDecompressSync(file).toString().split("\n");
  const recordings = lines.map((line) => parseKeepingDigits(line));
  const healthy = recordings.find(({ id }) => id === "baseline");
  const judgements = new Map();
  const controlsFirst = recordings.toSorted(
    (a, b) => caseOf(a.id).controls.length - caseOf(b.id).controls.length,
  );
  for (const recording of controlsFirst) {
    const subject = caseOf(recording.id);
    const known = subject.controls.flatMap(
      (id) => judgements.get(id)?.findings.map(({ cause }) => [cause, id]) ?? [],
    );
    judgements.set(
      recording.id,
      judge(subject, transcribe(recording, healthy), new Map(known)).judgement,
    );
  }
  return judgements;
}

/** A case's causes, or else its status. */
export const verdictOf = (judgement) =>
  judgement.findings
    .map(({ cause }) => cause)
    .sort()
    .join(" ") || statusOf(judgement);
