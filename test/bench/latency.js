import { once } from "node:events";
import { peer, until } from "../support/peer.js";
import { launchMisfire, launchPeer, median, p95, sample, TOKEN, timed } from "./tools.js";

/** From launching the process to the answer to a tool call. */
async function firstAnswerMs(launch) {
  const began = performance.now();
  await using server = await launch();
  const headers = { authorization: `Bearer ${TOKEN}` };
  const { status } = await peer(new URL("/mcp", server.url).href, "modern", { headers }).call();
  if (status !== 200) throw new Error(`The first call got ${status}`);
  return performance.now() - began;
}

export async function startUp(report) {
  const pairs = await sample(5, async () => [
    await firstAnswerMs(launchMisfire),
    await firstAnswerMs(() => launchPeer("sdk")),
  ]);
  const [own, sdk] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const label = `Launch to first answer / the SDK's server's (${own.toFixed(0)} / ${sdk.toFixed(0)} ms)`;
  report(label, own / sdk, { max: 5 });
}

export async function latency(report) {
  await using misfire = await launchMisfire();
  const client = peer((await misfire.arm("baseline")).url);
  const calls = (who, count) => sample(count, () => timed(who.call));
  await calls(client, 200);
  const idle = p95(await calls(client, 200));
  report("A call on an idle server, p95 ms", idle);

  const slow = peer((await misfire.arm("baseline", { slowReportDelayMs: 200 })).url);
  const overrun = p95(await calls(slow, 40)) - 200;
  report("What a 200 ms wait runs over / that call", overrun / idle, { min: 0, max: 4 });

  const headers = { authorization: `Bearer ${TOKEN}` };
  const feed = new WebSocket(`${misfire.url.replace("http", "ws")}/api/observations/live`, {
    headers,
  });
  await once(feed, "open");
  const delays = await sample(40, async () => {
    const arrival = timed(() => once(feed, "message"));
    await slow.call();
    return arrival;
  });
  feed.close();
  report("Sending a call to its row on the live feed / that call", p95(delays) / idle, { max: 10 });

  const hung = await misfire.arm("baseline", { slowReportDelayMs: 600_000 });
  for (let i = 0; i < 200; i++) peer(hung.url).beginCall();
  await until(async () => (await misfire.api(`/api/runs/${hung.id}`)).facts.calls === 200);
  report("A call beside 200 hanging ones, p95 ms", p95(await calls(client, 200)));

  const storm = peer((await misfire.arm("listen.closes")).url);
  let storming = true;
  const reconnecting = (async () => {
    for (let count = 0; storming && count < 10_000; count++) await storm.listen().done;
  })();
  report("A call beside those and a reconnect storm, p95 ms", p95(await calls(client, 200)));
  storming = false;
  await reconnecting;
}
