/** The kinds of client that the runner starts. Only the adapters in this folder tell them apart. */

import { isHealthyCall } from "../../core/healthy.ts";
import type { RunRecord } from "../run.ts";
import { offersIn, soundTools } from "../tools.ts";
import { listsOf, type Transcript } from "../transcript.ts";
import { type AgentEvidence, fromAgent } from "./agent.ts";
import { type CommandEvidence, fromCommand } from "./command.ts";
import { type DriverEvidence, fromDriver } from "./driver.ts";
import { fromGateway, type GatewayEvidence } from "./gateway.ts";
import type { Timing } from "./steps.ts";

export type ClientEvidence = DriverEvidence | CommandEvidence | AgentEvidence | GatewayEvidence;

/** All that was seen of one attempt. It is plain JSON, so it can be stored and judged again. */
export interface Recording extends RunRecord, Timing {
  client: ClientEvidence;
  /** In a case of isolation: the client has never sent the second server a request. */
  ignoresHealthyServer?: boolean;
}

/** `healthy` is the same client's attempt at the control case. */
export function transcribe(recording: Recording, healthy?: Recording): Transcript {
  const transcript = withHealthyCallsApart(adapt(recording, healthy), recording);
  if (!healthy) return transcript;
  const [list] = listsOf(adapt(healthy));
  const offers = list?.tools && offersIn(list.tools, healthy.run);
  const withheld = soundTools(healthy.run.script).filter((name) => offers?.(name).length === 0);
  return { ...transcript, withheld };
}

const ONE_SERVER =
  "The client did not connect to the second server. Give it healthyUrl, {healthyUrl} or MCP_HEALTHY_URL.";

/** The record has nothing of the second server, so only `isolates` may judge its calls. */
function withHealthyCallsApart(transcript: Transcript, recording: Recording): Transcript {
  const { steps, lacks } = transcript;
  return {
    ...transcript,
    steps: steps.filter(({ call }) => !isHealthyCall(call)),
    healthyCalls: steps.filter(({ call }) => isHealthyCall(call)),
    lacks: { ...(recording.ignoresHealthyServer && { healthyServer: ONE_SERVER }), ...lacks },
  };
}

function adapt(recording: Recording, healthy?: Recording): Transcript {
  const { client } = recording;
  switch (client.kind) {
    case "driver":
      return fromDriver(recording, client);
    case "gateway":
      return fromGateway(recording, client);
    case "agent":
      return fromAgent(
        recording,
        client,
        healthy?.client.kind === "agent" ? healthy.client : undefined,
      );
    case "command":
      return fromCommand(
        recording,
        client,
        healthy?.client.kind === "command"
          ? { client: healthy.client, rows: healthy.rows, calls: healthy.run.facts.calls }
          : undefined,
      );
  }
}
