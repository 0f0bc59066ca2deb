// npm run bench [-- SECTION...]. All load stays on loopback. It exits 1 if a target is missed.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";

if (!existsSync(join(import.meta.dirname, "node_modules"))) {
  execSync("npm ci --no-audit --no-fund --loglevel=error", {
    cwd: import.meta.dirname,
    stdio: "inherit",
  });
}

const sections = {
  ...(await import("./throughput.js")),
  cpu: (await import("./cpu.js")).cpu,
  ...(await import("./latency.js")),
  ...(await import("./start-up.js")),
  ...(await import("./sweep.js")),
  ...(await import("./heap.js")),
  ...(await import("./upstream.js")),
  ...(await import("./scale.js")),
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
if (!chosen.every((name) => name in sections)) {
  console.error(`The sections are ${Object.keys(sections).join(", ")}.`);
  process.exit(2);
}

function report(label, value, { min, max } = {}) {
  const target = [min && `at least ${min}`, max && `at most ${max}`].filter(Boolean).join(", ");
  const missed = value < min || value > max;
  if (missed) process.exitCode = 1;
  const figure = value.toFixed(value < 10 ? 2 : 0).padStart(7);
  console.log(`${label.padEnd(68)}${figure}  ${target}${missed ? "  MISSED" : ""}`.trimEnd());
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(2)}, Node ${process.version}`,
);
for (const name of chosen) await sections[name](report);
