import { spawnSync } from "node:child_process";

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

/** The machine's processes. Empty where there is no `ps`, as in a slim container. */
export function processTable(): ProcessRow[] {
  const columns = ["-o", "pid=", "-o", "ppid=", "-o", "args="];
  const { stdout } = spawnSync("ps", ["-A", ...columns], { encoding: "utf8", maxBuffer: Infinity });
  return Array.from(
    (stdout ?? "").matchAll(/^ *(\d+) +(\d+) *(.*)$/gm),
    ([, pid, parent, command = ""]) => ({ pid: Number(pid), parent: Number(parent), command }),
  );
}
