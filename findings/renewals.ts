/** How a client got its next access token, after a refresh that worked. */

import { isAuthorization, isRefresh, type Row, refusesToken } from "./rows.ts";

const isRenewal = (row: Row) => isRefresh(row) || isAuthorization(row);

/** Undefined if it needed none, or if what it did says nothing of its refresh token. */
export function nextRenewal(rows: Row[], refresh: Row): "refresh" | "sign-in" | undefined {
  const next = rows.find((row) => row.seq > refresh.seq && isRenewal(row));
  if (!next || isRefresh(next)) return next && "refresh";
  const followsRefusal = ({ seq }: Row) => {
    const last = rows.findLast((row) => row.seq < seq && (isRenewal(row) || refusesToken(row)));
    return last !== undefined && refusesToken(last);
  };
  // Some clients refresh only by the clock, and meet a refusal with a sign-in whatever they hold.
  return followsRefusal(next) && !followsRefusal(refresh) ? undefined : "sign-in";
}

export const SIGNED_IN_INSTEAD =
  "The client refreshed its token at the first expiry, and signed in again at the second.";
