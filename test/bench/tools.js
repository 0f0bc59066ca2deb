import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import autocannon from "autocannon";
import { peer, TOOL } from "../support/peer.js";

export const TOKEN = "a-token-for-the-benchmark";
/** The memory that Cloudflare allows a Worker. */
export const ISOLATE_MIB = 128;

const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
export const median = (values) => quantile(values, 0.5);
export const p95 = (values) => quantile(values, 0.95);

export async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

/** The results of `action`, one after another. */
export async function sample(count, action) {
  const results = [];
  while (results.length < count) results.push(await action());
  return results;
}

/** A Node program in a process of its own, once it has printed its URL. */
async function launch(args, env) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [output] = await Promise.race([once(child.stdout, "data"), exited]);
  const [url] = /http:\/\/[\d.]+:\d+(\/mcp)?/.exec(output);
  return { url, pid: child.pid, [Symbol.asyncDispose]: () => child.kill() && exited };
}

export const launchPeer = (name) => launch([join(import.meta.dirname, "peers.js"), name]);

/** `misfire serve` of a built checkout, on an empty data folder. */
export async function launchMisfire(checkout = join(import.meta.dirname, "../.."), flags = []) {
  const data = mkdtempSync(join(tmpdir(), "misfire-bench-"));
  const bin = join(checkout, "bin/misfire.js");
  const server = await launch([bin, "serve", "--port", "0", ...flags], {
    MISFIRE_DATA: data,
    MISFIRE_TOKEN: TOKEN,
  });
  const request = (path, init) =>
    fetch(server.url + path, { ...init, headers: { authorization: `Bearer ${TOKEN}` } });
  const api = async (...args) => (await request(...args)).json();
  return {
    url: server.url,
    data,
    request,
    api,
    arm: (scenario, params) =>
      api("/api/runs", { method: "POST", body: JSON.stringify({ scenario, params }) }),
    /** The CPU time that its workerd has used, in milliseconds. Linux counts it for each thread. */
    cpuMs() {
      const [pid] = readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8").split(
        " ",
      );
      return globSync(`/proc/${pid}/task/*/schedstat`).reduce(
        (sum, file) => sum + Number.parseInt(readFileSync(file, "utf8"), 10) / 1e6,
        0,
      );
    },
    /** The resident memory of its workerd, in MiB. */
    memory() {
      const rows = execFileSync("ps", ["-A", "-o", "ppid=,rss="], { encoding: "utf8" })
        .trim()
        .split("\n");
      const [, kib] = rows
        .map((row) => row.trim().split(/\s+/).map(Number))
        .find(([parent]) => parent === server.pid);
      return kib / 1024;
    },
    /** The size of its D1 database, with the indexes. */
    databaseBytes: () =>
      globSync(join(data, "state/d1/*/*.sqlite")).reduce(
        (sum, file) => sum + statSync(file).size,
        0,
      ),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

/** Tool calls on 32 connections, for a `duration` in seconds or up to an `amount`. Each answer is checked. */
export async function load(url, era, bounds) {
  const client = peer(url, era);
  await client.open();
  if (era === "legacy") await client.notify("notifications/initialized");
  const { sent } = await client.call({ name: TOOL });
  const verifyBody = (body) => body.includes("invocation");
  const result = await autocannon({
    url,
    method: "POST",
    ...sent,
    connections: 32,
    verifyBody,
    ...bounds,
  });
  const failures = result.errors + result.non2xx + result.mismatches;
  if (failures > 0) throw new Error(`${failures} calls to ${url} failed`);
  return { answered: result["2xx"], perSecond: result["2xx"] / result.duration };
}
