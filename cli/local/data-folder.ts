import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Address } from "../api.ts";
import { describeError, errorCode, UserError } from "../errors.ts";
import { packageRoot } from "../package-root.ts";

const CONNECT_MS = 2000;

/** Inside a checkout; for an installed package, in the home folder. */
export const defaultDataFolder = () =>
  process.env.MISFIRE_DATA ||
  join(existsSync(join(packageRoot, "worker")) ? packageRoot : homedir(), ".misfire");

type Announcement = Address & { data: string; pid: number };

/** Every command reads this as it starts, and zod would take longer to load than Node itself. */
function announced(folder: string): Announcement | undefined {
  const { url, token, data, pid } = Object(readJson(join(folder, "server.json")));
  const whole = URL.canParse(url) && typeof token === "string" && Number.isInteger(pid);
  return whole ? { url, token, data, pid } : undefined;
}

/**
 * The server that is running from this folder. One that was killed leaves its word behind, and
 * after a reboot, or in a container, another process may have its id. So its port is tried too.
 */
export async function runningServer(folder: string) {
  const running = announced(folder);
  return running && isAlive(running.pid) && (await isListening(running.url)) ? running : undefined;
}

/** Lets other commands find this process's server. Gives the function that takes that back. */
export function announce(folder: string, address: Address & { data: string }): () => void {
  writePrivate(folder, "server.json", { ...address, pid: process.pid });
  return () => {
    if (announced(folder)?.url === address.url) rmSync(join(folder, "server.json"));
  };
}

export function writePrivate(folder: string, name: string, value: unknown): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, `${name}.${process.pid}`);
    writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
    renameSync(draft, join(folder, name));
  } catch (error) {
    throw new UserError(
      `Cannot write to ${folder} (${describeError(error)}). Choose another folder with --data.`,
    );
  }
}

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

async function isListening(url: string): Promise<boolean> {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port || 80), hostname.replace(/^\[|\]$/g, ""));
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
