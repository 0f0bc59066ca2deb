/** The kinds of client that the runner starts. Only the adapters in this folder tell them apart. */

import type { RunRecord } from "../run.ts";
import { offersIn, soundTools } from "../tools.ts";
import { listsOf, type Transcript } from "../transcript.ts";
import { type AgentEvidence, fromAgent } from "./agent.ts";
import { type CommandEvidence, fromCommand } from "./command.ts";
import { type DriverEvidence, fromDriver } from "./driver.ts";
import type { Timing } from "./steps.ts";

export type ClientEvidence = DriverEvidence | CommandEvidence | AgentEvidence;

/** All that was seen of one attempt. It is plain JSON, so it can be stored and judged again. */
export interface Recording extends RunRecord, Timing {
  client: ClientEvidence;
}

/** `healthy` is the same client's attempt at the control case. */
export function transcribe(recording: Recording, healthy?: Recording): Transcript {
  const transcript = adapt(recording, healthy);
  if (!healthy) return transcript;
  const [list] = listsOf(adapt(healthy));
  const offers = list?.tools && offersIn(list.tools, healthy.run);
  const withheld = soundTools(healthy.run.script).filter((name) => offers?.(name).length === 0);
  return { ...transcript, withheld };
}

function adapt(recording: Recording, healthy?: Recording): Transcript {
  const { client } = recording;
  switch (client.kind) {
    case "driver":
      return fromDriver(recording, client);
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
