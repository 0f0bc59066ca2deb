import { FACETS } from "../../../core/facets.ts";
import { type CheckAttempt, type Tried, timeoutOf } from "../bar.ts";
import type { GateOf } from "./config.ts";
import { attemptOf, describeReply, probe } from "./probe.ts";
import { inEachRevision, type Opening } from "./revisions.ts";

export const NO_CONNECTION = "no connection";

/** It starts, connects in each revision that it claims, and lists what it advertises. */
export async function smoke(check: GateOf<"smoke">): Promise<Tried> {
  const attempts: CheckAttempt[] = [];
  const notes = new Set<string>();
  for (let round = 0; round < check.repeat; round++) {
    const seen = await inEachRevision(check, {}, async (connection, revision) => {
      for (const facet of FACETS.filter((it) => connection.advertises(it))) {
        const reply = await probe(connection, async () => ({
          items: await connection.list(facet, { timeout: timeoutOf(check) }),
        }));
        const failed = reply.outcome !== "success";
        const unmet = `${revision}: it advertises ${facet}, and ${facet}/list got ${describeReply(reply)}`;
        attempts.push(attemptOf(reply, [failed && unmet]));
      }
    });
    attempts.push(...seen.openings.map(attemptOfOpening));
    for (const note of seen.notes) notes.add(note);
  }
  return { attempts, notes: [...notes] };
}

export const attemptOfOpening = ({ revision, durationMs, failure }: Opening): CheckAttempt => ({
  observed: failure ? NO_CONNECTION : "connected",
  unmet: failure ? [`it does not connect in ${revision}: ${failure.message}`] : [],
  durationMs,
  stalled: failure?.timedOut ?? false,
});
