/** Turns a sweep's report into published results. */

import type { Report } from "../../cli/report/model.ts";
import type { Known } from "../known.ts";
import type { Entry } from "./toolchains.ts";

interface Origin extends Pick<Known, "place" | "digest"> {
  entry: Entry;
}

export function resultsOf(report: Report, { entry, place, digest }: Origin): Known {
  const { id, title, name = title, about, kind = "client", subject } = entry;
  const { library, agent, gateway, transport } = report;
  const version = entry.version?.() ?? library?.version ?? (agent ?? gateway)?.version;
  if (!version)
    throw new Error(`${title} gave no version. Put "library" in its driver's first line.`);
  const setting = {
    ...(library && { Package: library.name }),
    ...(agent?.api && { API: agent.api, "Model's name": agent.model ?? "" }),
    ...(subject[0] === "--command" && { "Command that is swept": subject[1] }),
  };
  const causes = report.findings.map(({ cause, cases: [example], ...finding }) => {
    const { title, severity, basis, spec, why, remedy } = finding;
    const evidence = finding.evidence.replaceAll(`${process.cwd()}/`, "");
    return [cause, { title, severity, basis, spec, why, remedy, example, evidence }];
  });
  const spoken = report.cases
    .flatMap(({ rows }) => rows)
    .filter(({ method, outcome }) => method === "tools/call" && outcome === "result");
  const revisions = [...new Set(spoken.flatMap(({ revision }) => revision ?? []))].sort();
  const cases = report.cases.map(({ id, status, findings }) => [
    id,
    status === "findings" ? findings.map(({ cause }) => cause) : status,
  ]);
  const date = report.startedAt.slice(0, "2026-01-01".length);
  return {
    ...{
      id,
      title,
      name,
      about,
      kind,
      transport,
      place,
      version,
      date,
      digest,
      revisions,
      setting,
    },
    causes: Object.fromEntries(causes),
    cases: Object.fromEntries(cases),
  };
}

/** After a sweep of some cases. The others are no newer than they were, so the date and digest stay. */
export function amended(before: Known, some: Known): Known {
  if (some.version !== before.version)
    throw new Error(
      `The published results are of ${before.title} ${before.version}, and this is ${some.version}. Sweep all its cases.`,
    );
  const cases = { ...before.cases, ...some.cases };
  const shown = Object.values(cases).flat();
  const causes = Object.entries({ ...before.causes, ...some.causes });
  const kept = causes.filter(([cause]) => shown.includes(cause));
  const revisions = [...new Set([...before.revisions, ...some.revisions])].sort();
  const { date, digest } = before;
  return { ...some, date, digest, revisions, causes: Object.fromEntries(kept), cases };
}

/** The cases whose result is not the published one. Some software is published on only a part of the catalog. */
export const differences = (before: Known, some: Known): string[] =>
  Object.entries(some.cases)
    .filter(([id, result]) => id in before.cases && String(result) !== String(before.cases[id]))
    .map(([id, result]) => `${id} is published as ${before.cases[id]}, and is now ${result}.`);
