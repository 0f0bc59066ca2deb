import type { Check, Defect, Seen, Verdict } from "../check.ts";
import { isFaulted, type Row, startOf } from "../rows.ts";
import { timedOut } from "../waiting.ts";
import { seconds } from "../words.ts";

/** Fewer repeats than this may be a bounded number of tries. */
const MANY = 15;
/** Pages, rounds and redirects have high bounds. None is taken to be this high. */
const BEYOND_ANY_BOUND = 1000;
const MAX_SIGN_INS = 10;

interface Kind {
  cause: string;
  title: string;
  remedy: string;
  has(row: Row): boolean;
  /** A usual gap between the last repeats that is shorter than this is no backoff. */
  gapMs: number;
  /** Each repeat follows the server's own lead, so it is a loop only if nothing ends it. */
  led?: true;
}

const isRedirect = ({ status }: Row) => status !== null && status >= 300 && status < 400;
const hasCursor = ({ params }: Row) => params?.cursor !== undefined;

const KINDS: Kind[] = [
  {
    cause: "reconnects_at_once",
    title: "Reopens a stream with no backoff",
    remedy: "Wait longer before each new try, and start over only after a stream has lasted.",
    has: (row) => row.phase === "listen" && isFaulted(row),
    gapMs: 150,
  },
  {
    cause: "lists_at_once",
    title: "Lists again at full speed",
    remedy: "Debounce list_changed, or only mark the list as stale.",
    has: (row) =>
      row.phase === "discovery" && row.outcome === "result" && isFaulted(row) && !hasCursor(row),
    gapMs: 50,
  },
  {
    cause: "pages_for_ever",
    title: "Follows a cursor that leads back to itself",
    remedy: "Stop at a cursor that was seen before, or at a limit on pages.",
    has: (row) =>
      row.phase === "discovery" && row.outcome === "result" && isFaulted(row) && hasCursor(row),
    gapMs: 150,
    led: true,
  },
  {
    cause: "follows_for_ever",
    title: "Follows round trips or redirects with no limit",
    remedy: "Count them, and fail the call at a limit.",
    has: (row) => row.outcome === "input_required" || (isRedirect(row) && row.phase !== "auth"),
    gapMs: 150,
    led: true,
  },
  {
    cause: "retries_at_once",
    title: "Retries with no bound or backoff",
    remedy: "Try a few times at most, with a growing pause.",
    has: (row) =>
      row.retryOf !== null && row.phase !== "listen" && row.phase !== "auth" && !isRedirect(row),
    gapMs: 150,
  },
];

export const backsOff: Check = (seen) => {
  const { authorizations } = seen.run.facts;
  if (authorizations > MAX_SIGN_INS) {
    const evidence = `The client was authorized ${authorizations} times.`;
    const remedy = "Give up when a fresh token is refused too.";
    return loop(
      { cause: "signs_in_for_ever", title: "Sends the person round a sign-in loop", remedy },
      evidence,
    );
  }
  // One loop often makes several kinds of request, and is still one defect.
  return KINDS.map((kind) => judgeKind(seen, kind)).find(Boolean);
};

function judgeKind({ rows, run, driver, command }: Seen, kind: Kind): Verdict {
  const repeats = rows.filter(kind.has);
  if (repeats.length < MANY) return undefined;
  const times = repeats.map(startOf);
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const usualGap = gaps.slice(-9).sort((a, b) => a - b)[4] ?? Infinity;
  if (usualGap >= kind.gapMs) return undefined;

  if (kind.led && run.facts.requests <= 2 * BEYOND_ANY_BOUND) {
    const cutOff = driver?.steps.some((step) => timedOut(driver, step) && step.rows.some(kind.has));
    if (!cutOff && (driver ?? command)?.exit !== null) return undefined;
    // A slow machine may not have reached the client's bound in the time.
    if (repeats.length < BEYOND_ANY_BOUND / 4) {
      return {
        doubt: `The time ran out after ${repeats.length} repeats, which may be below the client's bound. Run the case again, alone.`,
      };
    }
  }
  const span = (times.at(-1) ?? 0) - (times[0] ?? 0);
  const what = repeats[0]?.method ?? "GET";
  return loop(
    kind,
    `The client sent ${what} ${repeats.length} times in ${seconds(span)}, the last of them about ${usualGap} ms apart.`,
  );
}

const loop = (
  { cause, title, remedy }: Pick<Kind, "cause" | "title" | "remedy">,
  evidence: string,
): Defect => ({
  cause,
  severity: "medium",
  title,
  evidence,
  why: "It burns the client's processor, and floods a server that is already in trouble.",
  remedy,
});
