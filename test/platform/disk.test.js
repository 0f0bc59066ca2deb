// Temporary folders that are full or noexec, mounted where only the command can see them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { BIN, cliFixture, fixture, test } from "./support.js";

const UNSHARE = ["--mount", "--map-root-user", "sh", "-c"];
const skip = spawnSync("unshare", [...UNSHARE, "mount -t tmpfs tmpfs /tmp"]).status !== 0;
const CLIENT = [process.execPath, cliFixture("client.js")];

async function assertStops(me, mountOptions, args, message) {
  const script = `mount -t tmpfs -o ${mountOptions} tmpfs "$TMPDIR" && exec "$@"`;
  const sweep = [process.execPath, BIN, "sweep", "--only", "errors.tool_error", ...args];
  const { code, output } = await me.start(["unshare", ...UNSHARE, script, "sh", ...sweep]).done;
  assert.equal(code, 2, output);
  assert.match(output.replace(/\s+/g, " "), message);
  assert.doesNotMatch(output, /^\s+at |stack:|The client failed/m);
}

test(
  "a full temporary folder stops a sweep before it starts",
  (me) => assertStops(me, "size=64k", ["--", ...CLIENT], /is full: it has 0 MiB free.* Set TMPDIR/),
  { skip },
);

test(
  "a temporary folder that fills up during a sweep is not blamed on the client",
  (me) => {
    const fill = 'head -c 64m /dev/zero > "$TMPDIR/filler" 2> /dev/null; exec "$@"';
    return assertStops(me, "size=48m", ["--", "sh", "-c", fill, "sh", ...CLIENT], /is full/);
  },
  { skip },
);

test(
  "a noexec temporary folder is not blamed on a client on stdio",
  (me) => {
    const args = ["--transport", "stdio", "--", process.execPath, fixture("stdio-client.js")];
    return assertStops(me, "noexec", args, /does not let programs run.* Set TMPDIR/);
  },
  { skip },
);
