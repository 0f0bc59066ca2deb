/** The calls of Windows that Node does not offer: job objects, and the list of processes. */

import { createRequire } from "node:module";

export const WINDOWS = process.platform === "win32";

const PROCESS_TERMINATE_AND_SET_QUOTA = 0x0101;
const JOB_EXTENDED_LIMITS = { kind: 9, bytes: 144, flagsAt: 16, killOnClose: 0x2000 };
const SNAPSHOT_OF_PROCESSES = 2;
const PROCESS_ENTRY = { bytes: 568, pidAt: 8, parentAt: 32, nameAt: 44 };

function bind() {
  // A native addon finds its binary by its own place, so it is loaded and not bundled.
  const koffi: typeof import("koffi") = createRequire(import.meta.url)("koffi");
  const dll = koffi.load("kernel32.dll");
  return {
    createJob: dll.func("void *CreateJobObjectW(void *, void *)"),
    limitJob: dll.func("int SetInformationJobObject(void *, int, void *, uint32_t)"),
    assignToJob: dll.func("int AssignProcessToJobObject(void *, void *)"),
    terminateJob: dll.func("int TerminateJobObject(void *, uint32_t)"),
    openProcess: dll.func("void *OpenProcess(uint32_t, int, uint32_t)"),
    snapshot: dll.func("void *CreateToolhelp32Snapshot(uint32_t, uint32_t)"),
    firstProcess: dll.func("int Process32FirstW(void *, void *)"),
    nextProcess: dll.func("int Process32NextW(void *, void *)"),
    close: dll.func("int CloseHandle(void *)"),
  };
}

let bound: ReturnType<typeof bind> | null | undefined;

/** Null on other systems, and without the optional package. The layouts above are for 64 bits. */
function kernel() {
  if (bound !== undefined) return bound;
  try {
    bound = WINDOWS && process.arch.endsWith("64") ? bind() : null;
  } catch {
    bound = null;
  }
  return bound;
}

/**
 * Gives a function that puts a process in a job object, if there are such here. Whatever the process
 * then starts is in the job too, even once its parent has gone, and Windows ends the job if we are
 * killed. The function's result ends the job, and is undefined if Windows refused to make it.
 */
export function jobMaker(): ((pid: number) => (() => void) | undefined) | undefined {
  const api = kernel();
  if (!api) return undefined;
  return (pid) => {
    const { kind, bytes, flagsAt, killOnClose } = JOB_EXTENDED_LIMITS;
    const limits = Buffer.alloc(bytes);
    limits.writeUInt32LE(killOnClose, flagsAt);
    const job = api.createJob(null, null);
    const member = api.openProcess(PROCESS_TERMINATE_AND_SET_QUOTA, 0, pid);
    const joined = api.limitJob(job, kind, limits, bytes) && api.assignToJob(job, member);
    api.close(member);
    const end = () => {
      api.terminateJob(job, 1);
      api.close(job);
    };
    if (joined) return end;
    end();
    return undefined;
  };
}

/** `command` is only the name of the program's file, such as "cmd.exe". */
export function windowsProcesses(): { pid: number; parent: number; command: string }[] {
  const api = kernel();
  if (!api) return [];
  const { bytes, pidAt, parentAt, nameAt } = PROCESS_ENTRY;
  const entry = Buffer.alloc(bytes);
  entry.writeUInt32LE(bytes);
  const snapshot = api.snapshot(SNAPSHOT_OF_PROCESSES, 0);
  const rows = [];
  for (let next = api.firstProcess; next(snapshot, entry); next = api.nextProcess) {
    const [command = ""] = entry.toString("utf16le", nameAt).split("\0");
    rows.push({ pid: entry.readUInt32LE(pidAt), parent: entry.readUInt32LE(parentAt), command });
  }
  api.close(snapshot);
  return rows;
}
