import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { buildSync } from "esbuild";
import { packageRoot } from "../../cli/package-root.ts";

const made = new Set();

/**
 * The words that run a program of the checkout, bundled into one file. A program on an MCP SDK then
 * starts in two thirds of the time, and the tests start some hundreds of them.
 */
export function bundled(path) {
  const source = resolve(packageRoot, path);
  const file = join(
    packageRoot,
    ".bundles",
    relative(packageRoot, source).replace("node_modules", ""),
  );
  if (!made.has(file)) write(file, bundleOf(source));
  made.add(file);
  return [process.execPath, file];
}

const bundleOf = (source) =>
  buildSync({
    entryPoints: [source],
    bundle: true,
    platform: "node",
    format: "esm",
    minifyWhitespace: true,
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    write: false,
  }).outputFiles[0].contents;

/** In one step, since another worker's test may be starting the same program. */
function write(file, contents) {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, contents);
  renameSync(draft, file);
}
