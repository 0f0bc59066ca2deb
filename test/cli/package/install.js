import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { ROOT } from "../support/command.js";

const NODE_20 = "20.20.2";
const NPM_12 = "12.2.3";

/** PATH as it was before npm put the checkout's programs, and its Node, in front. */
const outside = process.env.PATH.split(delimiter).filter((each) => !each.includes("node_modules"));

/** The environment of a shell outside the checkout, in which `node` is this one. */
export const shellWith = (node) => ({
  ...process.env,
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) =>
        /^(npm_(package|lifecycle|config_(local_prefix|allow_scripts))|NODE$)/.test(name),
      )
      .map((name) => [name, undefined]),
  ),
  PATH: [dirname(node), ...outside].join(delimiter),
});

async function run(cwd, node, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: shellWith(node) });
  return stdout.trim();
}

/** The machine's own Node if that is 20, else one from npm. */
export async function findNode20(folder) {
  const own = outside.map((each) => join(each, "node")).find(existsSync);
  if (own && (await run(folder, own, own, "--version")).startsWith("v20.")) return own;
  const exec = ["exec", "--yes", `--package=node@${NODE_20}`, "--"];
  return run(folder, process.execPath, "npm", ...exec, "node", "-p", "process.execPath");
}

export async function packTarball(folder) {
  await run(ROOT, process.execPath, "npm", "pack", "--pack-destination", folder);
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
}

/** A repository of the working tree as it is now, committed or not. Gives its URL. */
export async function commitTree(folder) {
  const repository = join(folder, "misfire.git");
  const git = (...args) => run(ROOT, process.execPath, "git", ...args);
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  const inTree = ["--git-dir", repository, "--work-tree", ROOT];
  await git("init", "--bare", repository);
  await git(...inTree, "add", "--all");
  await git(...inTree, ...settings.flatMap((each) => ["-c", each]), "commit", "--message=Test");
  return `git+${pathToFileURL(repository)}`;
}

/** Makes a project that depends on `source`, as the manual says. npm 12 does not run on Node 20. */
export async function install(project, source, node) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  if (source.startsWith("git+")) writeFileSync(join(project, ".npmrc"), "allow-git=root\n");
  const npm =
    node === process.execPath ? ["exec", "--yes", `--package=npm@${NPM_12}`, "--", "npm"] : [];
  const quickly = ["--prefer-offline", "--no-audit", "--no-fund"];
  await run(project, node, "npm", ...npm, "install", "--save-dev", ...quickly, source);
}
