import type { Known } from "../../../../clients/known.ts";

export const describeSweep = ({ version, date, digest }: Known, current: string): string =>
  `Version ${version}, swept on ${date}.${digest === current ? "" : " Stale: Misfire’s cases or checks have changed since."}`;

/** In a clone of Misfire. It installs and builds the version that was swept. */
export const rerunOf = ({ id, transport }: Known, caseId: string): string =>
  `npm run clients "--" ${id} --transport ${transport} --only ${caseId}`;
