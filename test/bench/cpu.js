import { launchMisfire, load, median } from "./tools.js";

const WARM_UP_ROUNDS = 2;
const ROUNDS = 6;
const CALLS = 2000;

/** The CPU time of one call in milliseconds, with the work of sending its row to D1. */
export async function cpuOfCall(misfire, url, era) {
  const before = misfire.cpuMs();
  const { answered } = await load(url, era, { amount: CALLS });
  await misfire.api("/api/observations?limit=1");
  return (misfire.cpuMs() - before) / answered;
}

/**
 * What an `edit` adds to a call. Two servers are loaded at the same time, so that the machine's
 * drift hits both, and they swap parts in each round. Every edited call fails, so each is also
 * matched as a retry of an earlier one.
 */
export async function cpu(report) {
  await using first = await launchMisfire();
  await using second = await launchMisfire();
  for (const era of ["legacy", "modern"]) {
    const rounds = [];
    for (let round = 1 - WARM_UP_ROUNDS; round <= ROUNDS; round++) {
      const [plain, edited] = round % 2 ? [first, second] : [second, first];
      const healthyRun = await plain.arm("baseline");
      const editedRun = await edited.arm("errors.tool_error", { times: "always" });
      const [healthy, edit] = await Promise.all([
        cpuOfCall(plain, healthyRun.url, era),
        cpuOfCall(edited, editedRun.url, era),
      ]);
      if (round > 0) rounds.push({ healthy, ratio: edit / healthy });
    }
    report(`A healthy call, ${era}: CPU ms`, median(rounds.map(({ healthy }) => healthy)));
    const ratio = median(rounds.map(({ ratio }) => ratio));
    report(`A call with an edit / a healthy one, ${era}: CPU`, ratio, { max: 1.2 });
  }
}
