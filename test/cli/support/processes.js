import { execFileSync } from "node:child_process";

/** A zombie has ended: in a container there may be nobody to collect it. */
function living() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +([^Z\s]\S*) +(.*)$/gm)].map(
    ([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }),
  );
}

export function descendantsOf(root, all = living()) {
  return all
    .filter(({ parent }) => parent === root)
    .flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export const survivorsOf = (processes) =>
  living().filter(({ pid }) => processes.some((each) => each.pid === pid));
