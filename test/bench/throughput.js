import { launchMisfire, launchPeer, load, median } from "./tools.js";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
const SECONDS = 3;

/** Calls a second beside the peers. Rounds are interleaved, so that a busy moment hits all alike. */
export async function throughput(report) {
  await using misfire = await launchMisfire();
  await using sdk = await launchPeer("sdk");
  await using aimock = await launchPeer("aimock");
  const run = await misfire.arm("baseline");

  // aimock speaks the legacy era only.
  const contestants = [
    ["Misfire", run.url, "legacy"],
    ["SDK server", sdk.url, "legacy"],
    ["aimock", aimock.url, "legacy"],
    ["Misfire", run.url, "modern"],
    ["SDK server", sdk.url, "modern"],
  ].map(([name, url, era]) => ({ name, url, era, rates: [], answered: 0 }));

  for (let round = 1 - WARM_UP_ROUNDS; round <= ROUNDS; round++) {
    for (const contestant of contestants) {
      const { answered, perSecond } = await load(contestant.url, contestant.era, {
        duration: SECONDS,
      });
      contestant.answered += answered;
      if (round > 0) contestant.rates.push(perSecond);
      // The outbox is emptied now, so that it costs the next contestant nothing.
      await misfire.api("/api/observations?limit=1");
    }
  }

  const own = contestants.filter(({ name }) => name === "Misfire");
  const [newest] = (await misfire.api("/api/observations?limit=1")).observations;
  if (newest.seq < own.reduce((sum, { answered }) => sum + answered, 0))
    throw new Error("Calls were answered and not recorded");

  for (const { name, era, rates } of contestants)
    report(`${name}, ${era}: calls a second`, median(rates));
  for (const { era, rates } of own) {
    const reference = contestants.find((other) => other.name === "SDK server" && other.era === era);
    const ratios = rates.map((rate, round) => rate / reference.rates[round]);
    const range = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
    report(`Misfire / SDK server, ${era} (rounds: ${range})`, median(ratios), { min: 0.5 });
  }
}
