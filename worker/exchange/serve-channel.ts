import { asProblem, type Problem } from "../../core/problem.ts";
import type { Run } from "../account/run.ts";
import { type Answer, itemsOf, textOf } from "../protocol/answer.ts";
import { Cut } from "../protocol/cut.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { type Outgoing, Pipeline } from "../script/pipeline.ts";
import { sleep } from "../sleep.ts";
import type { Channel } from "../transport/channel.ts";
import { ChannelWriter } from "../transport/channel-writer.ts";
import { endpointEvent, keepAlive } from "../transport/encode.ts";
import { IDLE_MS } from "../transport/keep-alive.ts";
import { deliverOnChannel } from "../transport/on-channel.ts";
import { STREAM_HEADERS } from "../transport/streamable-http.ts";
import type { Exchange } from "./exchange.ts";

/** Takes a message of a channel's client at once. Its answer comes on the channel. */
export function serveMessage(run: Run, exchange: Exchange, channel: Channel): Response {
  void speak(exchange, channel, async (writer) => {
    // Before, for a channel that is new to this run, and after, for one that has just initialized.
    followNews(run, channel, exchange.incoming);
    const outgoing = await answerOn(run, exchange, writer);
    followNews(run, channel, exchange.incoming);
    await deliverOnChannel(outgoing, exchange, writer);
  });
  const { kind, method } = exchange.incoming;
  if (kind === "process" && method === "stdio/eof") channel.endInput();
  return new Response(null, { status: 202 });
}

/** Opens the channel of a process. What the script does to its start comes on that too. */
export function serveProcess(run: Run, exchange: Exchange, channel: Channel): Response {
  const begin = async () => channel.order({ do: "read", key: channel.key });
  hold(run, exchange, channel, async (writer) =>
    deliverOnChannel(await answerOn(run, exchange, writer), exchange, writer, begin),
  );
  void keepOpen(channel, () => channel.order({ do: "nothing" }));
  const headers = { "content-type": "application/x-ndjson", ...STREAM_HEADERS };
  return new Response(channel.body, { headers, encodeBody: "manual" });
}

/** Makes the listening stream that a GET has been given the channel of an HTTP+SSE client. */
export function serveEvents(
  run: Run,
  exchange: Exchange,
  channel: Channel,
  outgoing: Outgoing,
): Response {
  const form = run.server().script.setup.sse?.endpoint;
  const { href, pathname } = new URL(exchange.values.url);
  const base = { absolute: href, path: pathname, relative: pathname.split("/").at(-1) };
  const endpoint = `${base[form ?? "path"]}/messages?sessionId=${channel.key}`;
  hold(run, exchange, channel, (writer) =>
    deliverOnChannel(outgoing, exchange, writer, () =>
      writer.write("stdout", endpointEvent(endpoint, outgoing.framing)),
    ),
  );
  if (!outgoing.paced)
    void keepOpen(channel, () =>
      new ChannelWriter(channel, channel.ended).write("stdout", keepAlive({})),
    );
  const { status, headers } = outgoing.answer;
  return new Response(channel.body, {
    status,
    headers: { ...headers, ...STREAM_HEADERS },
    encodeBody: "manual",
  });
}

/** Sends something that means nothing, now and then, until the channel ends. */
async function keepOpen(channel: Channel, send: () => unknown): Promise<void> {
  try {
    for (;;) {
      await sleep(IDLE_MS, channel.ended);
      await send();
    }
  } catch (reason) {
    if (!channel.ended.aborted) throw reason;
  }
}

type Work = (writer: ChannelWriter) => Promise<void>;

/** A channel lasts as long as the request that opened it. */
function hold(run: Run, opening: Exchange, channel: Channel, work: Work) {
  const { channels } = run.services;
  channels.set(channel.key, channel);
  channel.ended.addEventListener("abort", () => channels.delete(channel.key));
  void speak(opening, channel, work).then(() => channel.close(opening.recording.trace.clientGone));
}

async function speak(exchange: Exchange, channel: Channel, work: Work): Promise<void> {
  const writer = new ChannelWriter(channel, exchange.stall(), (busy) => exchange.inMessage(busy));
  channel.add(exchange);
  try {
    await work(writer);
  } catch (reason) {
    if (!(reason instanceof Cut)) await refuse(exchange, writer, asProblem(reason));
    else if (reason.how === "abort" && !exchange.recording.trace.clientGone) breakOff(channel);
  } finally {
    writer.leave();
    exchange.close(false);
    channel.remove(exchange);
  }
}

function answerOn(run: Run, exchange: Exchange, writer: ChannelWriter): Promise<Outgoing> {
  const isProcess = writer.channel.connection.transport === "stdio";
  const call = { ...exchange.context(), ...(isProcess && { process: writer }) };
  return new Pipeline(exchange.firings, run.server(), call, exchange.recording).answer();
}

/** A broken connection is, on stdio, a process that has died. */
function breakOff(channel: Channel) {
  if (channel.connection.transport === "stdio") channel.order({ do: "exit", code: 1 });
  channel.close(false);
}

/** The request has been accepted, so a refusal can reach its client on the channel only. */
async function refuse(exchange: Exchange, writer: ChannelWriter, problem: Problem) {
  const { settled } = exchange.recording;
  const text = await exchange.recording.refuse(problem).text();
  writer.leave();
  if (!settled && exchange.incoming.kind === "request") await say(writer.channel, text);
}

async function say(channel: Channel, message: string) {
  const { transport } = channel.connection;
  const text = transport === "stdio" ? `${message}\n` : `event: message\ndata: ${message}\n\n`;
  // It fails only if the channel has ended.
  await new ChannelWriter(channel, channel.ended).write("stdout", text).catch(() => {});
}

/** A legacy client asks for no listening stream: its run's news comes on the channel unasked. */
function followNews(run: Run, channel: Channel, incoming: Incoming) {
  const { connection, ended } = channel;
  if (!connection.session || ended.aborted || channel.run.id !== run.id || channel.run.news) return;
  channel.run.news = new AbortController();
  const { signal } = channel.run.news;
  const { id } = connection;
  const { listeners } = run.server().healthy;
  signal.addEventListener("abort", () => listeners.endSession(id));
  const listener = { incoming: { ...incoming, body: undefined, params: {}, meta: {} }, signal };
  relay(listeners.listenToSession(id, listener), channel).catch((reason) => {
    if (!signal.aborted) console.error(reason);
  });
}

async function relay(news: Answer, channel: Channel) {
  for await (const item of itemsOf(news)) {
    if (item.kind !== "idle") await say(channel, textOf(item.payload));
  }
}
