import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { Address } from "../api.ts";
import { describeError, errorCode, UserError } from "../errors.ts";
import { packageRoot } from "../package-root.ts";

const CONNECT_MS = 2000;

/** Inside a checkout; for an installed package, in the home folder. */
export const defaultDataFolder = () =>
  process.env.MISFIRE_DATA ||
  join(existsSync(join(packageRoot, "worker")) ? packageRoot : homedir(), ".misfire");

const secretsSchema = z.object({ secret: z.string().min(32), ownerToken: z.string().min(16) });
const runningSchema = z.object({
  url: z.url(),
  token: z.string(),
  data: z.string(),
  pid: z.int(),
});

/** The folder's `SECRET` and owner's token, made on first use. */
export function loadSecrets(folder: string): z.infer<typeof secretsSchema> {
  const file = join(folder, "secrets.json");
  if (!existsSync(file)) {
    writePrivate(folder, "secrets.json", {
      secret: randomBytes(32).toString("hex"),
      ownerToken: randomBytes(20).toString("hex"),
    });
  }
  const secrets = secretsSchema.safeParse(readJson(file));
  if (secrets.success) return secrets.data;
  throw new UserError(
    `${file} is damaged. Restore it, or delete it to start again with new tokens and an empty record.`,
  );
}

const announced = (folder: string) =>
  runningSchema.safeParse(readJson(join(folder, "server.json"))).data;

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

function writePrivate(folder: string, name: string, value: unknown) {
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

function readJson(file: string): unknown {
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

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
