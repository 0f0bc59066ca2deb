import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, sample, timed } from "./tools.js";

const ROOT = join(import.meta.dirname, "../..");
const RELEASE = "404c746";
const SDK_2 = [process.execPath, "clients/drivers/sdk-2.js"];
const PYTHON = ["clients/.python/bin/python", "clients/drivers/python_mcp.py"];
const ROUNDS = 3;

function buildRelease(cwd) {
  const input = execSync(`git archive ${RELEASE}`, { cwd: ROOT, maxBuffer: 1e8 });
  execSync("tar -x", { cwd, input });
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { cwd });
}

/** A checkout's sweep of one of its own drivers, as a user starts it. */
async function sweepOf(checkout, driver, ids) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "misfire-bench-"));
  const file = join(folder.path, "sweep.json");
  const words = ["bin/misfire.js", "sweep", "--json", file, ...(ids ? ["--only", ids.join()] : [])];
  const options = { cwd: checkout, stdio: "ignore", env: { ...process.env, PYTHONPATH: "driver" } };
  const ms = await timed(() =>
    execFileSync(
      process.execPath,
      [...words, ...(driver[0].startsWith("--") ? [] : ["--"]), ...driver],
      options,
    ),
  );
  return { seconds: ms / 1000, cases: JSON.parse(readFileSync(file, "utf8")).cases };
}

/** Two sweeps in turns. */
async function compare(report, label, max, one, other) {
  const pairs = await sample(ROUNDS, async () => [(await one()).seconds, (await other()).seconds]);
  const [a, b] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])).toFixed(0));
  report(`${label} (${a} / ${b} s)`, median(pairs.map(([first, second]) => first / second)), {
    max,
  });
}

export async function sweep(report) {
  using released = mkdtempDisposableSync(join(tmpdir(), "misfire-bench-"));
  buildRelease(released.path);
  const ids = (await sweepOf(released.path, SDK_2)).cases.map(({ id }) => id);
  const label = `A sweep / one by ${RELEASE}, on its ${ids.length} cases`;
  await compare(
    report,
    label,
    1.2,
    () => sweepOf(ROOT, SDK_2, ids),
    () => sweepOf(released.path, SDK_2),
  );
  await compare(
    report,
    `The whole catalog / that of ${RELEASE}`,
    1.6,
    () => sweepOf(ROOT, SDK_2),
    () => sweepOf(released.path, SDK_2),
  );
}

/** On the cases that both SDKs pass whole, in under a minute. Hangs, backoff and narrowing are a client's own time. */
export async function python(report) {
  if (!existsSync(join(ROOT, PYTHON[0])))
    throw new Error("Run: npm run clients -- python-mcp --check");
  const cleanIn = async (driver, ids) =>
    (await sweepOf(ROOT, driver, ids)).cases
      .filter(
        ({ status, leftOut, client }) =>
          status === "clean" && !leftOut && client.durationMs < 60_000,
      )
      .map(({ id }) => id);
  const ids = await cleanIn(PYTHON, await cleanIn(SDK_2));
  const label = `A sweep in Python / in JavaScript, on ${ids.length} cases`;
  await compare(
    report,
    label,
    2,
    () => sweepOf(ROOT, PYTHON, ids),
    () => sweepOf(ROOT, SDK_2, ids),
  );
}

/** Through a gateway that only passes bytes on, so that the time is Misfire's. Its starts count too. */
export async function gateway(report) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "misfire-bench-"));
  const recipe = join(folder.path, "relay.json");
  const args = [join(ROOT, "test/gateways/fixtures/relay.js"), "http", "{url}", "{port}"];
  const serves = "http://127.0.0.1:{port}/mcp";
  writeFileSync(recipe, JSON.stringify({ name: "Relay", program: process.execPath, args, serves }));
  const through = ["--gateway", recipe];
  const { cases } = await sweepOf(ROOT, through);
  const ids = cases.filter(({ applicable }) => applicable).map(({ id }) => id);
  await compare(
    report,
    `A gateway's sweep / the careful client's, on ${ids.length} cases`,
    3,
    () => sweepOf(ROOT, through, ids),
    () => sweepOf(ROOT, ["--client", "careful"], ids),
  );
}
