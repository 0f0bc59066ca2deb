import type { Check, Defect, Seen, Verdict } from "../check.ts";
import { isAuthorization, isFaulted, isRefresh, type Row, startOf } from "../rows.ts";

import { seconds } from "../words.ts";

/** Fewer repeats than this may be a bounded number of tries. */
const MANY = 15;
/** Pages, rounds and redirects have higher bounds: this is above the usual ones. */
const ABOVE_USUAL_BOUNDS = 120;
/** No bound that is worth having is this high. */
const ABOVE_ANY_BOUND = 2000;
const MAX_SIGN_INS = 10;

interface Kind {
  cause: string;
  title: string;
  remedy: string;
  repeats(seen: Seen): Row[];
  /** A usual gap between the last repeats that is shorter than this is no backoff. */
  gapMs: number;
  /** Each repeat follows the server's own lead, so it is a loop only if nothing ends it. */
  led?: true;
}

const isRedirect = ({ status }: Row) => status !== null && status >= 300 && status < 400;
const isList = ({ phase, outcome }: Row) => phase === "discovery" && outcome === "result";

/** The tries of the one request that was tried most often. */
function longestChain(rows: Row[]): Row[] {
  const chains = new Map<number | null, Row[]>();
  for (const row of rows) {
    const chain = chains.get(row.retryOf) ?? [];
    chain.push(row);
    chains.set(row.seq, chain);
  }
  return [...chains.values()].reduce((a, b) => (b.length > a.length ? b : a), []);
}

const KINDS: Kind[] = [
  {
    cause: "reconnects_at_once",
    title: "Reopens a stream with no backoff",
    remedy: "Wait longer before each new try, and start over only after a stream has lasted.",
    // Many clients may share a run and open a stream each, and a driver has only one.
    repeats: ({ rows, run, driver }) =>
      driver || run.facts.peakListensPerSecond > 5
        ? rows.filter((row) => row.phase === "listen" && isFaulted(row))
        : [],
    gapMs: 150,
  },
  {
    cause: "lists_at_once",
    title: "Lists again at full speed",
    remedy: "Debounce list_changed, or only mark the list as stale.",
    repeats: ({ rows }) => rows.filter((row) => isList(row) && row.faults.includes("inject")),
    gapMs: 50,
  },
  {
    cause: "pages_for_ever",
    title: "Follows a cursor that leads back to itself",
    remedy: "Stop at a cursor that was seen before, or at a limit on pages.",
    repeats: ({ rows }) =>
      rows.filter((row) => isList(row) && isFaulted(row) && row.params?.cursor !== undefined),
    gapMs: 150,
    led: true,
  },
  {
    cause: "follows_for_ever",
    title: "Follows round trips or redirects with no limit",
    remedy: "Count them, and fail the call at a limit.",
    repeats: ({ rows }) =>
      rows.filter(
        (row) => row.outcome === "input_required" || (isRedirect(row) && row.phase !== "auth"),
      ),
    gapMs: 150,
    led: true,
  },
  {
    cause: "refreshes_for_ever",
    title: "Refreshes its token again and again",
    remedy: "Use a token that has just been issued, whatever its expires_in says.",
    repeats: ({ rows }) => rows.filter((row) => isRefresh(row) && isFaulted(row)),
    gapMs: 150,
    led: true,
  },
  {
    cause: "retries_at_once",
    title: "Retries with no bound or backoff",
    remedy: "Try a few times at most, with a growing pause.",
    repeats: ({ rows }) =>
      longestChain(rows.filter((row) => row.phase !== "listen" && !isRedirect(row))),
    gapMs: 150,
  },
];

export const backsOff: Check = (seen) => {
  const { authorizations, executions } = seen.run.facts;
  // Each step may have its own few tries.
  const signIns = seen.driver?.steps.map(({ rows }) => rows.filter(isAuthorization).length);
  if (Math.max(...(signIns ?? [authorizations])) > MAX_SIGN_INS && executions === 0) {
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

function judgeKind(seen: Seen, kind: Kind): Verdict {
  const { run, driver, command } = seen;
  const repeats = kind.repeats(seen);
  if (repeats.length < MANY) return undefined;
  const times = repeats.map(startOf);
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const usualGap = gaps.slice(-9).sort((a, b) => a - b)[4] ?? Infinity;
  if (usualGap >= kind.gapMs) return undefined;

  if (kind.led && run.facts.requests <= ABOVE_ANY_BOUND) {
    const cutOff = driver?.steps.some(({ reports }) =>
      reports.some(({ outcome }) => outcome === "hang"),
    );
    if (!cutOff && (driver ?? command)?.exit !== null) return undefined;
    // A slow machine may not have reached the client's bound in the time.
    if (repeats.length < ABOVE_USUAL_BOUNDS) {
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
