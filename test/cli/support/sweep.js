import { existsSync, rmSync } from "node:fs";
import { at, fixture, user } from "./command.js";

export const client = (...flags) => fixture("client.js", ...flags);
export const driver = (...flags) => fixture("driver.js", ...flags);
export const shell = (script) => ["sh", "-c", script];

/** The plain client, as words for a shell script. */
export const CLIENT = client()
  .map((word) => `'${word}'`)
  .join(" ");

/** Gives a function that sweeps `server`, and gives the JSON report's fields beside the output. */
export const sweeper =
  (server) =>
  async (flags, command, me = user()) => {
    rmSync(me.path("out.json"), { force: true });
    const done = await me.run("sweep", at(server), "--json", "out.json", flags, "--", command);
    return { ...done, ...(existsSync(me.path("out.json")) && me.readJson("out.json")) };
  };

/** A text as it was before the terminal's report wrapped it. */
export const unwrapped = (text) => text.replace(/\n +/g, " ");
