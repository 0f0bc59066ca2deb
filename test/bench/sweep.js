import { execFileSync, execSync } from "node:child_process";
import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { timed } from "./tools.js";

const ROOT = join(import.meta.dirname, "../..");
const FIRST_RELEASE = "56aeca1";

function buildRelease(cwd) {
  const input = execSync(`git archive ${FIRST_RELEASE}`, { cwd: ROOT, maxBuffer: 1e8 });
  execSync("tar -x", { cwd, input });
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { cwd });
}

/** A checkout's sweep of its own driver for SDK 2, as a user starts it. */
async function sweepOf(checkout, file, ...flags) {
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
  using released = mkdtempDisposableSync(join(tmpdir(), "misfire-bench-"));
  const file = join(released.path, "sweep.json");
  buildRelease(released.path);
  const before = await sweepOf(released.path, file);
  const now = await sweepOf(ROOT, file, "--only", before.ids.join());
  const times = `${now.seconds.toFixed(0)} / ${before.seconds.toFixed(0)} s`;
  report(
    `A sweep / the first release's, on its ${before.ids.length} cases (${times})`,
    now.seconds / before.seconds,
    { max: 0.5 },
  );
  const whole = await sweepOf(ROOT, file);
  report(`A sweep of all ${whole.ids.length} cases, seconds`, whole.seconds, { max: 30 });
}
