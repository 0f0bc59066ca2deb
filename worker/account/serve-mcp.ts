import { limits, MINUTE_MS } from "../limits.ts";
import { Problem } from "../problem.ts";
import { bare, type Incoming, isRequestId, readIncoming } from "../protocol/incoming.ts";
import { recordedId } from "../record/redact.ts";
import type { Account } from "./account.ts";
import type { Envelope } from "./envelope.ts";
import { Exchange } from "./exchange.ts";
import type { Holdings } from "./holdings.ts";
import { Recording } from "./recording.ts";
import { runEnded, tooManyOpen } from "./refusals.ts";
import type { Run } from "./run.ts";

/** A burst of 429s gets one row in this time. */
const BURST_MS = MINUTE_MS;

/** Finds a request's run, and either refuses the request or starts its exchange. */
export async function serveMcp(
  account: Account,
  request: Request,
  { credential, url, moved, refusal }: Extract<Envelope, { to: "mcp" }>,
): Promise<Response> {
  const text = await request.text();
  const holdings = account.admit(credential);
  const run = "run" in credential ? holdings.runs.get(credential.run) : await holdings.currentRun();
  if (!run) throw runEnded();

  const { incoming, problem: malformed } = parse(request, text);
  const problem =
    (refusal && new Problem(refusal.status, refusal.code, refusal.message, refusal)) ??
    (run.ended ? runEnded() : undefined) ??
    account.overDailyLimit() ??
    malformed ??
    (isFull(holdings, incoming) ? tooManyOpen() : undefined);
  if (problem) return refuse(run, holdings, incoming, problem);

  const exchange = new Exchange(run, holdings, {
    incoming,
    credential,
    url,
    moved,
    signal: request.signal,
  });
  if (incoming.method === "notifications/cancelled") cancel(run, holdings, exchange);
  return exchange.serve();
}

function parse(request: Request, text: string): { incoming: Incoming; problem?: Problem } {
  try {
    return { incoming: readIncoming(request, text) };
  } catch (problem) {
    if (problem instanceof Problem) return { incoming: bare(request, "malformed"), problem };
    throw problem;
  }
}

/** Cancellations, replies and DELETE always get through, since they are what frees a place. */
function isFull({ runs }: Holdings, { kind, method }: Incoming): boolean {
  if (kind === "response" || kind === "bodiless" || method === "notifications/cancelled")
    return false;
  return runs.loaded.reduce((sum, run) => sum + run.open.size, 0) >= limits.openRequests;
}

function refuse(run: Run, holdings: Holdings, incoming: Incoming, problem: Problem): Response {
  if (problem.status === 429) {
    if (Date.now() - run.throttledAt < BURST_MS) return problem.toRefusal(incoming.id);
    run.throttledAt = Date.now();
  }
  return new Recording(run, holdings, incoming).refuse(problem);
}

function cancel(run: Run, { outbox }: Holdings, notice: Exchange) {
  const { requestId } = notice.incoming.params;
  if (!isRequestId(requestId)) return;
  const target = [...run.open].findLast(
    ({ incoming, session }) =>
      incoming.kind === "request" &&
      incoming.id === requestId &&
      session?.id === notice.session?.id,
  );
  if (target) return target.cancel();
  const { seq, at } = notice.recording.row;
  outbox.cancel({ runId: run.id, rpcId: recordedId(requestId), seq, at });
}
