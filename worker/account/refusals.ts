import { byteSize, figure, limits, MINUTE_MS } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";

export const badToken = (cause = "The token is not valid here, or has been replaced") =>
  new Problem(
    401,
    "bad_token",
    `${cause}. Send "Authorization: Bearer <token>" with the token from the console, or the one that a local server prints as it starts.`,
  );

/** Not a 401, which would send the client off to look for OAuth. */
export const badKey = () =>
  new Problem(
    404,
    "bad_key",
    "The key in this URL is not valid here, or has been replaced. Copy the whole URL again.",
  );

export const runEnded = () =>
  new Problem(
    410,
    "run_ended",
    "This run has ended. Save a scenario, or start a new run and use its URL.",
  );

export const erased = () =>
  new Problem(410, "erased", "The account has been erased. Sign in again to start afresh.");

export const rateLimited = (limit: string, retryAfterSeconds: number) =>
  new Problem(429, "rate_limited", `The limit is ${limit}. Try again in ${retryAfterSeconds} s.`, {
    retryAfterSeconds,
  });

export const tooManyOpen = () =>
  new Problem(
    429,
    "open_requests",
    `The account has ${figure(limits.openRequests)} requests open, which is the limit. Close some, or end their run.`,
    { retryAfterSeconds: 1 },
  );

export const outOfMemory = () =>
  new Problem(
    429,
    "memory_limit",
    `The account's open requests hold ${byteSize(limits.heldBytes)} of memory, which is the limit. Let some end, or send fewer large ones at once.`,
    { retryAfterSeconds: 1 },
  );

/** Not a 429, which would say that nothing was done and invite the request again. */
export const answerTooLarge = () =>
  new Problem(
    507,
    "memory_limit",
    `The request may have been carried out, but there is no room for its answer: the account's open requests hold ${byteSize(limits.heldBytes)} of memory, which is the limit. Ask for fewer large answers at once.`,
  );

export const gaveWay = () =>
  new Problem(
    503,
    "gave_way",
    "Its client had left, and another request needed its place or its memory.",
  );

export const outOfTime = () =>
  new Problem(
    504,
    "time_limit",
    `An exchange may last ${limits.exchangeMs / MINUTE_MS} minutes. Shorten the script's waits.`,
  );

export const storageDown = (store: string) =>
  new Problem(
    503,
    "storage_unavailable",
    `${store} cannot be reached. Nothing is lost: try again shortly.`,
    {
      retryAfterSeconds: 5,
    },
  );

export const signedOut = () =>
  new Problem(
    401,
    "signed_out",
    'You are not signed in. Sign in to the console, or send "Authorization: Bearer <API token>".',
  );

export const otherAccount = () =>
  new Problem(
    409,
    "other_account",
    "The request names another account than the one that is signed in, so nothing was done. Reload the page.",
  );

export const noOAuth = () =>
  new Problem(
    404,
    "not_found",
    "There is no OAuth server here. Arm an oauth scenario, and give the client its run's URL.",
  );

export const needsKeyUrl = () =>
  new Problem(
    400,
    "needs_key_url",
    "This run has OAuth, which needs the Authorization header for itself. Give the client the account's link, and no token.",
  );

export const noOAuthOnStdio = () =>
  new Problem(
    409,
    "no_oauth_on_stdio",
    "This run asks for OAuth, which stdio does not have. Choose another scenario, or connect over HTTP.",
  );
