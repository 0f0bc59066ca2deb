import { createHash } from "node:crypto";
import { join } from "node:path";
import { buildSync } from "esbuild";
import type { Results } from "../known.ts";

/** A change to these leaves the results of clients and agents current. */
const OF_GATEWAYS = [
  "./findings/from/gateway.ts",
  "./findings/expectations/passes-notifications.ts",
];

/** For each kind of software, a digest of the cases and of its judge. Results that have another are stale. */
export function currentDigests(): Results["digests"] {
  const direct = digestWithout(OF_GATEWAYS);
  return { client: direct, agent: direct, gateway: digestWithout([]) };
}

/** The code is minified first, so that a new comment or layout makes nothing stale. */
function digestWithout(external: string[]): string {
  const { outputFiles } = buildSync({
    absWorkingDir: join(import.meta.dirname, "../.."),
    entryPoints: ["catalog/index.ts", "findings/judge.ts", "findings/from/index.ts"],
    outdir: "unused",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    packages: "external",
    external,
  });
  const code = outputFiles.map(({ text }) => text).join("");
  return createHash("sha256").update(code).digest("hex").slice(0, 12);
}
