import type { Account } from "./account.ts";
import type { AccountData } from "./account-data.ts";
import type { Run } from "./run.ts";

/** The URL with a run's key in it. That of the current run is the account's link. */
export function runUrl(origin: string, account: Account, { runs }: AccountData, run: Run): string {
  const key = runs.isCurrent(run) ? account.profile.linkKey : run.services.key("run", run.id);
  return `${origin}/mcp/${key}`;
}
