import { limits } from "../../core/limits.ts";
import type { Problem } from "../../core/problem.ts";
import { gaveWay, outOfMemory, tooManyOpen } from "./refusals.ts";
import type { Run } from "./run.ts";

/** A request this light is bounded by the number of places alone. */
export const LIGHT_BYTES = 32 * 1024;

/** What a request asks for. */
export interface Claim {
  run: Run;
  places: 0 | 1;
  bytes: number;
  /** What it holds already. */
  own?: number;
}

/**
 * The refusal of a claim for which the account has no room. A call that goes on after its client
 * has left gives way to another run's, since nobody is there to end it. One that is kept only in
 * case its client comes back gives way to any.
 */
export function reserveMemory(runs: Run[], claim: Claim): Problem | undefined {
  const { run, places, bytes, own = 0 } = claim;
  const isLight = bytes <= LIGHT_BYTES && (run.load > 0 || run.weight <= LIGHT_BYTES);
  let freePlaces = runs.reduce<number>((free, { load }) => free - load, limits.openRequests);
  if (isLight && freePlaces >= places) return undefined;

  const others = runs.filter((each) => each.load > 0 && each !== run);
  const requests = runs.flatMap((each) => each.requests);
  let freeBytes = [...requests, ...others].reduce(
    (free, { weight }) => free - weight,
    limits.heldBytes + own,
  );
  // It is the others that must leave room, so the largest request is served when it comes alone.
  const lack = () => {
    if (freePlaces < places) return tooManyOpen();
    return freeBytes <= 0 && !isLight ? outOfMemory() : undefined;
  };

  const spare = runs.flatMap((each) =>
    each.requests.filter(({ abandoned, suspended }) => suspended || (abandoned && each !== run)),
  );
  for (const request of spare) {
    if (!lack()) break;
    request.stop(gaveWay());
    freePlaces += 1;
    freeBytes += request.weight;
  }
  return lack();
}
