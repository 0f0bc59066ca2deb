import type { Run } from "../../../worker/types.ts";

/** Whether every rule has fired as often as it ever will, so that a new client would meet none. */
export function isSpent({ script: { rules = [] }, rules: counts }: Run): boolean {
  return (
    rules.length > 0 &&
    rules.every(({ when: { nth = 1, times = 1, forMs } }, place) => {
      const matched = counts[place]?.matched ?? 0;
      return times !== "always" && forMs === undefined && matched >= nth + times - 1;
    })
  );
}
