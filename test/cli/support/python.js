import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./command.js";

/** CI must have it. Elsewhere its tests are skipped. */
export const hasPython =
  Boolean(process.env.CI) ||
  spawnSync("python3", ["-c", "import sys; assert sys.version_info >= (3, 10)"]).status === 0;

/** The words that run a Python program which can import misfire_driver. */
export const python = (...words) => [
  "env",
  `PYTHONPATH=${join(ROOT, "driver")}`,
  "python3",
  "-B",
  ...words,
];
