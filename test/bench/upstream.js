import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TOOL } from "../support/peer.js";
import { launchMisfire, launchPeer, median, sample, timed } from "./tools.js";

async function caller(url, mode) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const call = async () => {
    const { content } = await client.callTool({ name: TOOL, arguments: {} });
    if (!content[0].text.includes("invocation")) throw new Error(`It gave ${content[0].text}`);
  };
  return { time: () => timed(call), [Symbol.asyncDispose]: () => client.close() };
}

/** The official client calls a Misfire that stands before the official SDK's server, and one that does not. */
export async function upstream(report) {
  await using server = await launchPeer("sdk");
  await using misfire = await launchMisfire(undefined, ["--upstream", server.url]);
  await using plain = await launchMisfire();
  for (const [era, mode] of Object.entries({ legacy: "legacy", modern: "auto" })) {
    await using direct = await caller((await plain.arm("baseline")).url, mode);
    await using through = await caller((await misfire.arm("baseline")).url, mode);
    const pair = async () => [await direct.time(), await through.time()];
    await sample(1000, pair);
    const pairs = await sample(1000, pair);
    const [alone, fronted] = [0, 1].map((side) => median(pairs.map((times) => times[side])));
    const label = `A call with an upstream / with none, ${era} (${fronted.toFixed(1)} / ${alone.toFixed(1)} ms)`;
    report(label, fronted / alone, { max: 2.5 });
  }
}
