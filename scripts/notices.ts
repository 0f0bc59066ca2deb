import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

/** The name of the file, in each folder of dist/ that bundles other people's code. */
export const NOTICES = "licenses.md";

const PACKAGE = /node_modules\/(.+\/node_modules\/)?(@[^/]+\/)?[^/]+/;

/** Writes the licences of the packages in a bundle, which must go with any copy. */
export function writeNotices(folder: string, { inputs }: Metafile): void {
  const packages = new Set(Object.keys(inputs).flatMap((file) => PACKAGE.exec(file)?.[0] ?? []));
  const notices = [...packages].sort().map(noticeOf);
  writeFileSync(join(folder, NOTICES), ["# Licenses\n", ...notices].join("\n"));
}

function noticeOf(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return `${[`## ${name} - ${version} (${license})`, ...files.map(read)].join("\n\n")}\n`;
}
