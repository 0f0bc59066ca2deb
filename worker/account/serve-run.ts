import { limits, MINUTE_MS } from "../limits.ts";
import { consentPage } from "../oauth/consent.ts";
import { readOAuth } from "../oauth/request.ts";
import { Problem } from "../problem.ts";
import { bare, type Incoming, isRequestId, readIncoming } from "../protocol/incoming.ts";
import { recordedId } from "../record/redact.ts";
import type { Account } from "./account.ts";
import type { AccountData } from "./account-data.ts";
import type { RunEnvelope } from "./envelope.ts";
import { Exchange } from "./exchange.ts";
import { Recording, refusalOf } from "./recording.ts";
import { needsKeyUrl, noOAuth, runEnded, tooManyOpen } from "./refusals.ts";
import type { Run } from "./run.ts";
import { runUrl } from "./run-url.ts";

/** A burst of 429s gets one row in this time. */
const BURST_MS = MINUTE_MS;

/** Answers a request, once its row is written. That of a stream is still pending then. */
export async function serveRun(
  account: Account,
  request: Request,
  envelope: RunEnvelope,
): Promise<Response> {
  const text = await request.text();
  const data = account.admit(envelope.credential);
  try {
    return await dispatch(account, data, request, text, envelope);
  } finally {
    await data.written;
  }
}

/** Finds a request's run, and either refuses the request or starts its exchange. */
async function dispatch(
  account: Account,
  data: AccountData,
  request: Request,
  text: string,
  envelope: RunEnvelope,
): Promise<Response> {
  const { credential, origin, moved = false, oauth, refusal } = envelope;
  const run = "run" in credential ? data.runs.get(credential.run) : await data.currentRun();
  if (oauth && !run?.authority) return noOAuth().toResponse();
  if (!run) throw runEnded();

  const hasKey = credential.kind === "link" || "run" in credential;
  const { incoming, problem: malformed } = parse(request, text, envelope);
  const problem =
    (refusal && new Problem(refusal.status, refusal.code, refusal.message, refusal)) ??
    (run.ended ? runEnded() : undefined) ??
    account.overDailyLimit() ??
    malformed ??
    (run.authority && !hasKey ? needsKeyUrl() : undefined) ??
    (isFull(data, incoming) ? tooManyOpen() : undefined);
  if (problem) return refuse(run, data, incoming, problem);

  const consent =
    oauth?.endpoint === "oauth/authorize" &&
    run.authority &&
    consentPage(run.authority, incoming, origin);
  if (consent) return recordPage(new Recording(run, data, incoming), await consent);

  const url = hasKey ? runUrl(origin, account, data, run) : `${origin}/mcp`;
  const arrival = {
    incoming,
    credential,
    url,
    moved,
    endpoint: oauth?.endpoint,
    signal: request.signal,
  };
  const exchange = new Exchange(run, data, arrival);
  if (incoming.method === "notifications/cancelled") cancel(run, data, exchange);
  return exchange.serve();
}

function parse(
  request: Request,
  text: string,
  { oauth }: RunEnvelope,
): { incoming: Incoming; problem?: Problem } {
  try {
    return {
      incoming: oauth
        ? readOAuth(request, oauth.endpoint, oauth.query, text)
        : readIncoming(request, text),
    };
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    return { incoming: bare(request, oauth ? "oauth" : "malformed"), problem };
  }
}

/** A page of ours is in the record, and no rule sees it. */
function recordPage(recording: Recording, page: Response): Response {
  recording.settlePage(page.status);
  return page;
}

/** Cancellations, replies and DELETE always get through, since they are what frees a place. */
function isFull({ runs }: AccountData, { kind, method }: Incoming): boolean {
  if (kind === "response" || kind === "bodiless" || method === "notifications/cancelled")
    return false;
  return runs.loaded.reduce((sum, run) => sum + run.open.size, 0) >= limits.openRequests;
}

function refuse(run: Run, data: AccountData, incoming: Incoming, problem: Problem): Response {
  if (problem.status === 429) {
    if (Date.now() - run.throttledAt < BURST_MS) return refusalOf(problem, incoming);
    run.throttledAt = Date.now();
  }
  return new Recording(run, data, incoming).refuse(problem);
}

function cancel(run: Run, { outbox }: AccountData, notice: Exchange) {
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
