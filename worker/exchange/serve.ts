import { COPIES, weightOf } from "../../core/json.ts";
import { MINUTE_MS } from "../../core/limits.ts";
import { parseAsWritten } from "../../core/numbers.ts";
import { Problem } from "../../core/problem.ts";
import type { Account } from "../account/account.ts";
import type { AccountData } from "../account/account-data.ts";
import { reserveMemory } from "../account/memory-budget.ts";
import { needsKeyUrl, noOAuth, noOAuthOnStdio, runEnded } from "../account/refusals.ts";
import type { Run } from "../account/run.ts";
import { runUrl } from "../account/run-url.ts";
import { consentPage } from "../oauth/consent.ts";
import { readOAuth } from "../oauth/request.ts";
import { Cut } from "../protocol/cut.ts";
import {
  bare,
  type Incoming,
  isOnChannel,
  opensChannel,
  readIncoming,
} from "../protocol/incoming.ts";
import { endOfWait } from "../record/waits.ts";
import { Pipeline } from "../script/pipeline.ts";
import { sleep } from "../sleep.ts";
import type { Channel } from "../transport/channel.ts";
import { deliver, deliverCut } from "../transport/streamable-http.ts";
import type { RunEnvelope } from "./envelope.ts";
import { type Arrival, Exchange } from "./exchange.ts";
import { findChannel } from "./find-channel.ts";
import { Recording, refusalOf } from "./recording.ts";
import { serveEvents, serveMessage, serveProcess } from "./serve-channel.ts";
import type { SharedTurn } from "./shared-turn.ts";

/** A burst of 429s gets one row in this time. */
const BURST_MS = MINUTE_MS;

/**
 * An answer with `Retry-After` is held this long. Calls that were sent together with the refused
 * one have then arrived before it leaves, so any that comes afterwards was sent in spite of it.
 */
const RETRY_AFTER_HOLD_MS = 200;

/** What `{{schemaUrl}}` leads to. It is there to show who fetches it. */
const SCHEMA = { type: "string" };

/** Finds a request's run, and either refuses the request or carries its exchange through. */
export async function serveRun(
  account: Account,
  turn: SharedTurn,
  request: Request,
  envelope: RunEnvelope,
): Promise<Response> {
  const text = await request.text();
  const data = account.admit(envelope.credential);
  const { credential, origin, moved = false, oauth, refusal } = envelope;
  const run = "run" in credential ? data.runs.get(credential.run) : await data.currentRun();
  const authority = run?.server().authority;
  const hasMoved = credential.kind === "issuer" && credential.moves !== authority?.moves;
  if (oauth && (!authority || hasMoved)) return noOAuth().toResponse();
  if (!run) throw runEnded();

  const hasKey = credential.kind === "link" || "run" in credential;
  const url = hasKey ? runUrl(origin, account, data, run) : `${origin}/mcp`;
  const { incoming: sent, problem: malformed } = parse(request, text, envelope);
  if (run.hasUpstream && !oauth && sent.body !== undefined) sent.exactBody = parseAsWritten(text);
  const { incoming, channel } = findChannel(run, sent, envelope);
  const weight = COPIES * Math.max(text.length, weightOf(incoming.body));
  const problem =
    (refusal && new Problem(refusal.status, refusal.code, refusal.message, refusal)) ??
    (run.ended ? runEnded() : undefined) ??
    account.overDailyLimit() ??
    malformed ??
    (authority && incoming.kind === "process" ? noOAuthOnStdio() : undefined) ??
    (authority && !hasKey ? needsKeyUrl() : undefined) ??
    reserveMemory(data.runs.loaded, { run, places: placesFor(incoming), bytes: weight });
  if (problem) return refuse(run, data, { incoming, credential }, problem);

  if (incoming.kind === "schema")
    return recordPage(new Recording(run, data, { incoming, credential }), Response.json(SCHEMA));
  const consent =
    oauth?.endpoint === "oauth/authorize" && authority && consentPage(authority, incoming, origin);
  if (consent) return recordPage(new Recording(run, data, { incoming, credential }), await consent);

  // OAuth turns a request away in its HTTP response, whatever the transport.
  const open = channel && !authority?.challenge(sent, url) ? channel : undefined;
  const arrival = { incoming: channel && !open ? sent : incoming, credential, url, moved, weight };
  const exchange = new Exchange(run, data, arrival);
  if (open && isOnChannel(incoming))
    return (opensChannel(incoming) ? serveProcess : serveMessage)(run, exchange, open);
  const response = await answer(run, exchange, turn, open);
  await exchange.recording.written;
  return response;
}

/** The pipeline makes the answer, and the transport delivers it. */
async function answer(
  run: Run,
  exchange: Exchange,
  turn: SharedTurn,
  channel: Channel | undefined,
): Promise<Response> {
  try {
    const { recording, firings } = exchange;
    const outgoing = await new Pipeline(
      firings,
      run.server(),
      exchange.context(),
      recording,
    ).answer();
    if (channel && outgoing.answer.listening && outgoing.answer.status === 200)
      return serveEvents(run, exchange, channel, outgoing);
    const now = Date.now();
    const asksToWait = (endOfWait(outgoing.answer.headers["retry-after"], now) ?? now) > now;
    if (asksToWait && !recording.trace.early) await sleep(RETRY_AFTER_HOLD_MS, exchange.stall());
    await turn.wait();
    return await deliver(outgoing, exchange, run.services.replays);
  } catch (reason) {
    if (reason instanceof Cut) return deliverCut(reason, exchange);
    if (reason instanceof Problem) return exchange.recording.refuse(reason);
    throw reason;
  } finally {
    if (!exchange.streaming) exchange.close(false);
  }
}

function parse(
  request: Request,
  text: string,
  { oauth, tokenInQuery, addedSlash, channel, schema }: RunEnvelope,
): { incoming: Incoming; problem?: Problem } {
  if (schema) return { incoming: { ...bare(request, "schema"), method: "schema/fetch" } };
  if (channel?.event) return { incoming: { ...bare(request, "process"), method: channel.event } };
  try {
    return {
      incoming: oauth
        ? readOAuth(request, oauth.endpoint, oauth.query, text)
        : { ...readIncoming(request, text), tokenInQuery, addedSlash },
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
function placesFor({ kind, method }: Incoming): 0 | 1 {
  if (kind === "process") return method === "stdio/start" ? 1 : 0;
  return kind === "response" || kind === "bodiless" || method === "notifications/cancelled" ? 0 : 1;
}

function refuse(
  run: Run,
  data: AccountData,
  arrival: Pick<Arrival, "incoming" | "credential">,
  problem: Problem,
): Response {
  if (problem.status === 429) {
    if (Date.now() - run.throttledAt < BURST_MS) return refusalOf(problem, arrival.incoming);
    run.throttledAt = Date.now();
  }
  return new Recording(run, data, arrival).refuse(problem);
}
