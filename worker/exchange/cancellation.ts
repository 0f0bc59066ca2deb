import type { Run } from "../account/run.ts";
import { type Incoming, isRequestId } from "../protocol/incoming.ts";
import type { Outbox } from "../record/outbox.ts";
import { recordedId } from "../record/redact.ts";
import type { Sender } from "../record/sender.ts";

/** Acts on a `notifications/cancelled` that the client has been told was accepted. */
export function applyCancellation(
  run: Run,
  outbox: Outbox,
  notice: Incoming,
  sender: Sender,
): void {
  const { requestId } = notice.params;
  const id = isRequestId(requestId) ? recordedId(requestId) : null;
  const history = run.history();
  const meant = id === null ? undefined : history.meantBy(id, sender);
  if (meant?.state === "open") run.open.get(meant.request.seq)?.cancel();
  // Closing a listening stream is not giving up on anything.
  if (meant && meant.state !== "unanswered" && meant.request.listening) return;

  run.tally.count("cancelNotices");
  if (!meant) run.tally.count("unmatchedCancelNotices");
  else if (meant.state === "answered") run.tally.count("lateCancelNotices");
  else if (meant.state === "unanswered") {
    const { request } = meant;
    const at = Date.now();
    run.tally.gaveUp(at - request.arrivedAt);
    for (const open of run.open.values()) if (open.resumes === request.seq) open.cancel();
    for (const kept of run.lingering) if (kept.suspended && kept.seq === request.seq) kept.cancel();
    history.failures.update(request, { unanswered: false });
    outbox.cancel({ runId: run.id, rpcId: id, seq: request.seq, at });
  }
  run.save();
}
