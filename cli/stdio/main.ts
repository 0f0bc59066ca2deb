// What the executable of `stdioCommand` runs: the front alone, which starts fast and on Node 20.
import { describeError } from "../errors.ts";
import { exitOnSignals } from "../process/exit.ts";
import { note } from "../terminal.ts";
import { runFront } from "./front.ts";
import { openLink } from "./link.ts";

exitOnSignals();
process.stdout.on("error", () => process.exit());
try {
  const link = await openLink({ url: new URL(process.env.MISFIRE_RUN ?? "") });
  process.exit(await runFront(link));
} catch (error) {
  note(describeError(error));
  process.exit(2);
}
