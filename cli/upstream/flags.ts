import type { Command } from "commander";
import { seconds } from "../options.ts";

export interface UpstreamFlags {
  upstream?: string;
  upstreamTimeout?: number;
}

export const withUpstreamFlags = (command: Command): Command =>
  command
    .option(
      "--upstream <target>",
      "your own server, as a URL or a command line, to put faults in front of",
    )
    .option(
      "--upstream-timeout <seconds>",
      "how long that server may be silent (default: 60)",
      seconds,
    );
