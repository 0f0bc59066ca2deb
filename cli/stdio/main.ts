// What the executable of `stdioCommand` runs: the server process alone, which starts fast and on Node 20.
import { describeError } from "../errors.ts";
import { exitOnSignals } from "../process/exit.ts";
import { note } from "../terminal.ts";
import { openLink } from "./link.ts";
import { runServerProcess } from "./server-process.ts";

exitOnSignals();
process.stdout.on("error", () => process.exit());
try {
  const link = await openLink({ url: new URL(process.env.MISFIRE_RUN ?? "") });
  process.exit(await runServerProcess(link));
} catch (error) {
  note(describeError(error));
  process.exit(2);
}
