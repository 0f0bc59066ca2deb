/** How a driver of each language is installed, updated and run. Paths start at the repository's root. */

import { readFileSync } from "node:fs";
import type { Transport } from "../../core/codes.ts";
import type { Known } from "../known.ts";

export interface Toolchain {
  /** Shell commands that install the pinned versions and build the driver. */
  install: string[];
  /** Shell commands that pin the newest versions. They run before `install`. */
  update: string[];
  /** The flags of `misfire sweep` that name the client. */
  subject: ["--command", string] | ["--agent" | "--gateway", ...string[]];
  /** By default a client, over both transports. */
  kind?: Known["kind"];
  transports?: Transport[];
}

export interface Entry extends Toolchain, Pick<Known, "id" | "title" | "about"> {
  /** What a sentence calls it, if not by its title. */
  name?: string;
  /** Only these cases, for one that takes too long to start for the whole catalog. */
  only?: string;
  /** For an application, which has no driver to report one. */
  version?(): string;
}

const DRIVERS = "clients/drivers";
const NPM_FLAGS = "--ignore-scripts --no-audit --no-fund";
const VENV = "clients/.python";
const REQUIREMENTS = `${DRIVERS}/requirements`;

function npm(folder: string): Omit<Toolchain, "subject"> {
  const { dependencies } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const newest = Object.keys(dependencies).map((name) => `${name}@latest`);
  return {
    install: [`npm ci --prefix ${folder} ${NPM_FLAGS}`],
    update: [`npm install --prefix ${folder} ${NPM_FLAGS} ${newest.join(" ")}`],
  };
}

export const node = (script: string): Toolchain => ({
  ...npm("clients"),
  subject: ["--command", `node ${DRIVERS}/${script}`],
});

export const agents = (agent: string, program: string): Toolchain => ({
  ...npm("clients/agents"),
  subject: ["--agent", agent, "--agent-bin", `clients/agents/node_modules/${program}`],
  kind: "agent",
  transports: ["http"],
});

export const gateway = (name: string): Toolchain => ({
  ...npm("clients/gateways"),
  subject: ["--gateway", name, "--gateway-bin", `clients/gateways/node_modules/.bin/${name}`],
  kind: "gateway",
});

export const gatewayInPython = (name: string): Toolchain => ({
  ...python(name),
  subject: ["--gateway", name, "--gateway-bin", `${VENV}/bin/${name}`],
  kind: "gateway",
});

export const python = (script: string): Toolchain => ({
  install: [`python3 -m venv ${VENV}`, `${VENV}/bin/pip install --quiet -r ${REQUIREMENTS}.txt`],
  update: [
    `python3 -m venv --clear ${VENV}`,
    `${VENV}/bin/pip install --quiet -r ${REQUIREMENTS}.in`,
    `${VENV}/bin/pip freeze > ${REQUIREMENTS}.txt`,
  ],
  subject: ["--command", `${VENV}/bin/python ${DRIVERS}/${script}`],
});

export function pinnedInPython(name: string): string {
  const pins = readFileSync(`${REQUIREMENTS}.txt`, "utf8").split("\n");
  const pin = pins.find((line) => line.startsWith(`${name}==`));
  if (!pin) throw new Error(`${REQUIREMENTS}.txt does not pin ${name}.`);
  return pin.slice(`${name}==`.length);
}

export const go = (folder: string): Toolchain => ({
  install: [`go -C ${DRIVERS}/${folder} build -o target/driver`],
  update: [`go -C ${DRIVERS}/${folder} get -u`, `go -C ${DRIVERS}/${folder} mod tidy`],
  subject: ["--command", `${DRIVERS}/${folder}/target/driver`],
});

export const rust = (folder: string): Toolchain => ({
  install: [`cargo build --quiet --locked --manifest-path ${DRIVERS}/${folder}/Cargo.toml`],
  update: [`cargo update --manifest-path ${DRIVERS}/${folder}/Cargo.toml`],
  subject: ["--command", `${DRIVERS}/${folder}/target/debug/driver`],
});

export function java(folder: string): Toolchain {
  const maven = `mvn --quiet --batch-mode --file ${DRIVERS}/${folder}`;
  const target = `${DRIVERS}/${folder}/target`;
  // The first tier of the compiler is enough for one case, and starts in half the time.
  const flags = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
  return {
    install: [`rm -rf ${target}`, `${maven} compile dependency:copy-dependencies`],
    update: [`${maven} versions:use-latest-releases -DgenerateBackupPoms=false`],
    subject: ["--command", `java ${flags} -cp ${target}/classes:${target}/dependency/* Driver`],
  };
}
