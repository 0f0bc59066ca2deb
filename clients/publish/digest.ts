import { createHash } from "node:crypto";
import { join } from "node:path";
import { buildSync } from "esbuild";

/**
 * A digest of the cases and of the judge. Results that have another are stale.
 * The code is minified first, so that a new comment or layout makes nothing stale.
 */
export function currentDigest(): string {
  const { outputFiles } = buildSync({
    absWorkingDir: join(import.meta.dirname, "../.."),
    entryPoints: ["catalog/index.ts", "findings/judge.ts", "findings/from/index.ts"],
    outdir: "unused",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    packages: "external",
  });
  const code = outputFiles.map(({ text }) => text).join("");
  return createHash("sha256").update(code).digest("hex").slice(0, 12);
}
