/** Ending processes where there are signals and process groups. */

import { heirsOf, processTable } from "./table.ts";

/**
 * Every command that we start has this variable, with a value of this process's own. A daemon that
 * has left its process group and lost its parent still has it, so it can be found.
 */
export const MARK = "STARTED_BY";

/** Kills processes, their descendants, and the groups that any of those lead. */
export function killFamilies(roots: number[]): void {
  if (roots.length === 0) return;
  const children = Map.groupBy(processTable(), ({ parent }) => parent);
  const family = (root: number): number[] => [
    root,
    ...(children.get(root) ?? []).flatMap(({ pid }) => family(pid)),
  ];
  for (const pid of roots.flatMap(family)) {
    killGroup(pid);
    kill(pid);
  }
}

export const killMarked = (mark: string) => killFamilies(heirsOf(`${MARK}=${mark}`));

export const killGroup = (leader: number) => kill(-leader);

function kill(target: number) {
  try {
    process.kill(target, "SIGKILL");
  } catch {
    // It has gone already, or it led no group.
  }
}
