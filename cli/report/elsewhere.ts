/** Where else a finding is known, so that a wrapper's author can tell an inherited defect. */

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { casesWith, type Known } from "../../clients/known.ts";
import type { Transport } from "../../core/codes.ts";
import type { FindingGroup } from "../../findings/finding.ts";
import { packageRoot } from "../package-root.ts";

export type Sighting = Pick<Known, "name" | "version" | "date">;

/** The client that was swept, as it names itself. */
interface Swept {
  transport: Transport;
  name?: string | undefined;
  version?: string | undefined;
}

export const readPublished = (): Known[] =>
  globSync("clients/known/*.json", { cwd: packageRoot })
    .map((file): Known => JSON.parse(readFileSync(join(packageRoot, file), "utf8")))
    .sort((a, b) => a.place - b.place);

/** One cause, such as a crash, can have many sources. So it must show in one of the same cases. */
export function sightingsOf(
  { cause, cases }: Pick<FindingGroup, "cause" | "cases">,
  swept: Swept,
  published: Known[],
): Sighting[] {
  const isSwept = ({ setting, title, version }: Known) =>
    (setting.Package ?? title) === swept.name && version === swept.version;
  const alike = published
    .filter((known) => known.transport === swept.transport && !isSwept(known))
    .filter((known) => casesWith(known, cause).some((id) => cases.includes(id)));
  // A library may be published twice, with other settings.
  const byRelease = new Map(alike.map((known) => [`${known.name} ${known.version}`, known]));
  return Array.from(byRelease.values(), ({ name, version, date }) => ({ name, version, date }));
}

export function describeSightings(sightings: Sighting[] = []): string | undefined {
  if (sightings.length === 0) return undefined;
  const names = sightings.map(({ name, version }) => `${name} ${version}`);
  const subject = new Intl.ListFormat("en-GB").format(names).replace(/^the /, "The ");
  return `${subject} ${names.length === 1 ? "does" : "do"} this too.`;
}
