import { peer } from "../support/peer.js";
import { ISOLATE_MIB, launchMisfire, load, median, sample, timed } from "./tools.js";

/** An account with this many rows, all made by real calls. Its one tool error is the oldest. */
async function fill(misfire, rows) {
  const run = await misfire.arm("errors.tool_error");
  await load(run.url, "legacy", { amount: rows - 1000 });
  await load(run.url, "modern", { amount: 600 });
  await misfire.api("/api/observations?limit=1");
  const page = (filter) => async () => {
    const { observations } = await misfire.api(`/api/observations?${filter}`);
    if (observations.length === 0) throw new Error(`Nothing matches ${filter}`);
  };
  return {
    "A page of a rare outcome": page("outcome=tool_error"),
    "A page of a run's results": page(`run=${run.id}&outcome=result`),
    "A run's facts": () => misfire.api(`/api/runs/${run.id}`),
    "A call": peer(run.url).call,
  };
}

/** How far workerd's memory rises while `action` runs, in MiB. */
async function growth(misfire, action) {
  const before = misfire.memory();
  let peak = before;
  const watch = setInterval(() => {
    peak = Math.max(peak, misfire.memory());
  }, 100);
  await action();
  clearInterval(watch);
  return Math.max(peak, misfire.memory()) - before;
}

async function drain(response) {
  let bytes = 0;
  for await (const chunk of response.body) bytes += chunk.length;
  return bytes / 2 ** 20;
}

export async function scale(report) {
  await using small = await launchMisfire();
  await using large = await launchMisfire();
  const accounts = [await fill(small, 10_000), await fill(large, 100_000)];

  for (const name of Object.keys(accounts[0])) {
    const times = [[], []];
    for (let round = 0; round < (name.includes("rare") ? 30 : 300); round++) {
      for (const [index, account] of accounts.entries())
        times[index].push(await timed(account[name]));
    }
    const [few, many] = times.map(median);
    report(
      `${name}, 100,000 rows / 10,000 (${many.toFixed(1)} / ${few.toFixed(1)} ms)`,
      many / few,
      // No index has the outcome, so that page reads the whole record.
      name.includes("rare") ? {} : { max: 1.5 },
    );
  }

  report("A row in D1, bytes", large.databaseBytes() / 100_000);

  // The same bytes from both, since garbage alone makes memory rise until it is collected.
  for (const [misfire, times, label] of [
    [small, 10, "10,000 rows, ten times"],
    [large, 1, "100,000 rows, once"],
  ]) {
    const download = async () => drain(await misfire.request("/api/observations/export"));
    const risen = await growth(misfire, () => sample(times, download));
    report(`Export of ${label}: rise in memory, MiB`, risen);
  }
}

export async function largeResponses(report) {
  await using misfire = await launchMisfire();
  const { url } = await misfire.arm("result.large", { bytes: 32_000_000, times: "always" });
  const { sent } = await peer((await misfire.arm("baseline")).url).call();
  const download = async () => drain(await fetch(url, { method: "POST", ...sent }));
  const risen = await growth(misfire, () => Promise.all(Array.from({ length: 16 }, download)));
  report("16 results of 32 MB at once: rise in memory / an isolate's limit", risen / ISOLATE_MIB, {
    max: 1,
  });
}
