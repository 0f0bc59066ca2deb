/** A file with one line of JSON for each run, so that running a check again loses no failure. */

import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { tryParse } from "../../core/json.ts";
import { describeError, UserError } from "../errors.ts";
import type { ReportedFinding } from "../report/model.ts";
import { mask, maskedJson } from "../secrets/mask.ts";
import { version } from "../version.ts";
import type { CheckResult } from "./bar.ts";

const RECENT = 20;

const entrySchema = z.object({
  at: z.string(),
  subject: z.string(),
  checks: z.array(z.object({ name: z.string(), status: z.string() })),
});

const entriesIn = (text: string) =>
  text.split("\n").flatMap((line) => entrySchema.safeParse(tryParse(line)).data ?? []);

/**
 * Makes sure that the file can be added to before any check runs. The function that it gives adds
 * a run, and names the checks that are met now and were not in a recent run on the same subject.
 */
export function openHistory(path: string) {
  const append = (text: string) => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, text);
      return readFileSync(path, "utf8");
    } catch (error) {
      throw new UserError(`Cannot add to ${path} (${describeError(error)}). Choose another path.`);
    }
  };
  const before = append("");
  if (before.trim() && !before.startsWith('{"at":'))
    throw new UserError(`${path} is not a history of checks. Give --history a new file.`);

  return (subject: string, results: CheckResult[], findings: ReportedFinding[]): string[] => {
    const entry = {
      at: new Date().toISOString(),
      version,
      subject,
      checks: results.map(({ name, status, reasons, durationMs }) => ({
        name,
        status,
        reasons,
        durationMs,
      })),
      findings: findings.map(({ cause, severity, basis, title, evidence }) => ({
        cause,
        severity,
        basis,
        title,
        evidence,
      })),
    };
    // A run that was killed, or a full disk, may have left half a line.
    const start = /[^\n]$/.test(append("")) ? "\n" : "";
    const runs = entriesIn(append(`${start}${maskedJson(entry)}\n`))
      .filter((run) => run.subject === mask(subject))
      .slice(-RECENT);
    return results
      .filter(({ status }) => status === "met")
      .flatMap(({ name }) => {
        const failed = runs.filter(({ checks }) =>
          checks.some(
            (it) => it.name === mask(name) && (it.status === "unmet" || it.status === "error"),
          ),
        );
        const last = failed.at(-1);
        return last
          ? `${name} did not pass in ${failed.length} of the last ${runs.length} runs, most recently at ${last.at}. See ${path}.`
          : [];
      });
  };
}
