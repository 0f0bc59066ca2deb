// Shows that the built-in agents read nothing of the user's. Name some agents to try only those, and
// give --modules if they are not installed in clients/agents. It needs Linux on x64, unshare and ip.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { temporaryFolder } from "../../cli/process/temporary.ts";
import { PROGRAMS } from "../../clients/agents/programs.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { modules: { type: "string", default: "clients/agents/node_modules" } },
});
const programs = new Map(Object.entries(PROGRAMS));
const agents = (positionals.length > 0 ? positionals : [...programs.keys()]).flatMap((name) => {
  const program =
    programs.get(name) ?? refuse(`The agents are ${[...programs.keys()].join(", ")}.`);
  const path = resolve(values.modules, program);
  if (!existsSync(path))
    refuse("Install them: npm install --prefix clients/agents --ignore-scripts");
  return `${name}=${path}`;
});

const folder = temporaryFolder("isolation").path;
const tools = join(folder, "bin");
mkdirSync(tools);
for (const [name, file] of Object.entries({ node: process.execPath, sh: "/bin/sh", ps: "/bin/ps" }))
  symlinkSync(file, join(tools, name));
writeFileSync(join(folder, "passwd"), `root:x:0:0::${join(folder, "home")}:/bin/sh\n`);

// The network has only loopback. The account's home and its session bus are stand-ins too, so an
// agent that ignores its environment finds those, and never the real ones.
const prepare = [
  "ip link set lo up",
  'mount --bind "$0/passwd" /etc/passwd',
  "mount -t tmpfs tmpfs /run",
  'exec "$@"',
].join(" && ");
const namespaces = ["--net", "--mount", "--map-root-user", "sh", "-c", prepare, folder];
const trials = ["env", "-i", `PATH=${tools}`, "node", join(import.meta.dirname, "trials.ts")];
const { status } = spawnSync("unshare", [...namespaces, ...trials, folder, ...agents], {
  stdio: "inherit",
});
process.exit(status ?? 2);

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}
