/** A check that expects findings, or none. Its case is run and judged as a sweep's would be. */

import * as z from "zod";
import { FINDING_CODES } from "../../core/codes.ts";
import { nearMiss } from "../../core/suggest.ts";
import type { Finding } from "../../findings/finding.ts";
import type { AttemptResult } from "../attempt/result.ts";
import { reasonsOf, STATUS_NAMES } from "../report/words.ts";

/** A finding's code or its cause. Scripts make causes up, so only a likely slip can be refused. */
const nameSchema = z.string().superRefine((name, context) => {
  const meant = nearMiss(name, [...FINDING_CODES, "none"]);
  if (meant === "none") context.addIssue('To expect no finding, write "findings: none".');
  else if (meant && meant !== name)
    context.addIssue(`No finding has the code "${name}". Did you mean "${meant}"?`);
});

export const findingsSchema = z.preprocess(
  (given) => (given === "none" ? [] : typeof given === "string" ? [given] : given),
  z.array(nameSchema, { error: 'Give "none", or a list of codes or causes, such as [hang].' }),
);

/** Only the wanted findings may show, and all of them must. No verdict is no pass. */
export function unmetFindings(wanted: string[], result: AttemptResult): string[] {
  const isNamed = (name: string, { code, cause }: Finding) => name === code || name === cause;
  const { findings, status } = result;
  if (status !== "clean" && status !== "findings")
    return [`findings: ${STATUS_NAMES[status]}. ${reasonsOf(result).join(" ")}`];
  return [
    ...findings
      .filter((finding) => !wanted.some((name) => isNamed(name, finding)))
      .map(({ title, code, cause }) => `findings: did not expect “${title}” (${code}, ${cause})`),
    ...wanted
      .filter((name) => !findings.some((finding) => isNamed(name, finding)))
      .map((name) => `findings: expected ${name}, which did not show`),
  ];
}
