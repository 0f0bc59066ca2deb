/** The processes above a server on stdio. */

import { isAlive, type ProcessRow, processTable } from "../process/table.ts";
import { WINDOWS } from "../process/windows.ts";

const POLL_MS = 100;
const SHELL = /^(\S*sh -c |cmd\.exe$)/i;
/** Windows tells only the program's name, and npm's is Node. */
const NPM = /^(npm|node\.exe$)/i;

/** On an old Node, bin/misfire.js stands between, and says who its own parent is. */
const parentId = () => Number((process.channel && process.env.MISFIRE_PARENT) ?? process.ppid);

/**
 * The process that launched this one. npm and its shell are new for each launch, so are passed over.
 * So is the cmd.exe that runs any installed command on Windows.
 */
export function applicationId(): number {
  const underNpm = Boolean(process.env.npm_command);
  if (!underNpm && !WINDOWS) return parentId();
  const table = new Map(processTable().map((row): [number, ProcessRow] => [row.pid, row]));
  const above = (pid: number, kind: RegExp) => {
    const row = table.get(pid);
    return row && kind.test(row.command) ? row.parent : undefined;
  };
  const caller = above(parentId(), SHELL) ?? parentId();
  if (!WINDOWS) return above(caller, NPM) ?? parentId();
  // An application that "npm start" has started is Node too, and has npm's variables.
  const aboveNpm = process.env.npm_command === "exec" ? above(caller, NPM) : undefined;
  return aboveNpm === undefined ? caller : (above(aboveNpm, SHELL) ?? aboveNpm);
}

/**
 * Windows has no `exec`, so a client that kills its server kills only the cmd.exe that ran our batch
 * file. This resolves then. On other systems it never does.
 */
export const wrapperKilled = (): Promise<void> =>
  new Promise((resolve) => {
    const wrapper = parentId();
    if (WINDOWS) setInterval(() => isAlive(wrapper) || resolve(), POLL_MS).unref();
  });
