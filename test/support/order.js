import { BaseSequencer } from "vitest/node";

/** Their files take longest, however few lines they have, and one that began last would end alone. */
const FIRST = ["deploy", "upstream", "catalog", "browser", "channels", "cli", "resilience"];

function rank({ moduleId }) {
  const index = FIRST.indexOf(moduleId.split("/").at(-2));
  return index === -1 ? FIRST.length : index;
}

export class SlowFoldersFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
