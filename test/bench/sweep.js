import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "./tools.js";

const ROOT = join(import.meta.dirname, "../..");
const FIRST_RELEASE = "56aeca1";
/** Among the benchmark's own installs, so that it is built once and git ignores it. */
const RELEASED = join(import.meta.dirname, "node_modules/.first-release");

function buildRelease() {
  if (existsSync(join(RELEASED, "dist/cli/main.js"))) return;
  mkdirSync(RELEASED, { recursive: true });
  execSync("tar -x", {
    cwd: RELEASED,
    input: execSync(`git archive ${FIRST_RELEASE}`, { cwd: ROOT, maxBuffer: 1e8 }),
  });
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { cwd: RELEASED });
}

/** A checkout's sweep of its own driver for SDK 2, as a user starts it. */
async function sweepOf(checkout, ...flags) {
  const file = join(RELEASED, "sweep.json");
  const driver = [process.execPath, "clients/drivers/sdk-2.js", "{url}"];
  const words = ["bin/misfire.js", "sweep", "--json", file, ...flags, "--", ...driver];
  const ms = await timed(() =>
    execFileSync(process.execPath, words, { cwd: checkout, stdio: "ignore" }),
  );
  return {
    seconds: ms / 1000,
    ids: JSON.parse(readFileSync(file, "utf8")).cases.map(({ id }) => id),
  };
}

export async function sweep(report) {
  buildRelease();
  const before = await sweepOf(RELEASED);
  const now = await sweepOf(ROOT, "--only", before.ids.join());
  const times = `${now.seconds.toFixed(0)} / ${before.seconds.toFixed(0)} s`;
  report(
    `A sweep / the first release's, on its ${before.ids.length} cases (${times})`,
    now.seconds / before.seconds,
    { max: 0.5 },
  );
  const whole = await sweepOf(ROOT);
  report(`A sweep of all ${whole.ids.length} cases, seconds`, whole.seconds, { max: 30 });
}
