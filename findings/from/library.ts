/** A test of the user's own hands over what its client gave it for the last call. */

import type { RunRecord } from "../run.ts";
import type { Step, Transcript } from "../transcript.ts";
import { fromRecord } from "./record.ts";
import { serverSide, wholeStep } from "./steps.ts";

export type HandedOver = Pick<Step, "outcome" | "result" | "error">;

export const NO_MARKERS = "The run's results have no markers. Arm it with markers: true.";

export function fromLibrary(record: RunRecord, handed: HandedOver | undefined): Transcript {
  const unread = fromRecord(record);
  const { outcomes, results, errors, openingError, ...unseen } = unread.unseen;
  if (!handed) {
    const reason = "The record does not show this. Pass { result } or { error } to judge().";
    const missing = { outcomes: reason, results: reason, errors: reason, openingError: reason };
    return { ...unread, unseen: { ...unseen, ...missing } };
  }
  const server = serverSide(record, handed);
  return {
    ...unread,
    ...server,
    steps: [wholeStep(server.rows, { ...handed, end: Infinity })],
    unseen: { ...unseen, ...(!record.run.script.server?.markers && { markers: NO_MARKERS }) },
  };
}
