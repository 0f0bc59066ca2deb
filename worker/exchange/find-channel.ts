import type { Run } from "../account/run.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { Channel } from "../transport/channel.ts";
import { onConnection } from "../transport/channel-message.ts";
import type { RunEnvelope } from "./envelope.ts";

/** The channel that a request opens or is sent on, if any, and the request as a part of that. */
export function findChannel(
  run: Run,
  incoming: Incoming,
  { credential, channel: address }: RunEnvelope,
): { incoming: Incoming; channel?: Channel } {
  const { sessions, script } = run.server();
  const isolated = "run" in credential;
  const open = (transport: Connection["transport"], opening: Incoming) => {
    const connection = { transport, id: sessions.nextId(), modernRevision: null };
    return {
      incoming: { ...opening, connection, era: "legacy", revision: null } as const,
      channel: new Channel(connection, run.id, isolated),
    };
  };
  if (address?.event === "stdio/start") return open("stdio", incoming);
  if (!address) {
    const wanted = script.setup.sse && (incoming.kind === "listen" || incoming.kind === "resume");
    return wanted ? open("sse", { ...incoming, kind: "listen" }) : { incoming };
  }

  const channel = run.services.channels.get(address.key);
  const isOwn = channel?.isolated === isolated && (!isolated || channel.run.id === run.id);
  if (!channel || !isOwn || incoming.httpMethod !== "POST")
    return { incoming: { ...incoming, lostChannel: true } };
  if (channel.run.id !== run.id) moveOn(channel, run);
  return { incoming: onConnection(incoming, channel.connection), channel };
}

/** A new scenario has been saved. The client meets it with no restart, and keeps its session. */
function moveOn(channel: Channel, run: Run) {
  const { session } = channel.connection;
  const id = run.server().sessions.nextId();
  channel.run.news?.abort();
  channel.run = { id: run.id };
  channel.connection = { ...channel.connection, id, session: session && { ...session, id } };
}
