import {
  broken,
  type Expectation,
  type FindingText,
  met,
  unknown,
  type Verdict,
} from "../expectation.ts";
import { endOf, isAuthorization, isFaulted, isRefresh, type Row, startOf } from "../rows.ts";
import type { Evidence, Step, Transcript } from "../transcript.ts";
import { namesTimeout, seconds } from "../words.ts";

/** It takes a second page or round to learn that the server is leading in a circle. */
const FEW = 2;
/** Fewer repeats than this may be a bounded number of tries. */
const MANY = 15;
/** Pages, rounds and redirects have higher bounds: this is above the usual ones. */
const ABOVE_USUAL_BOUNDS = 120;
/** No bound that is worth having is this high. */
const ABOVE_ANY_BOUND = 2000;
const MAX_SIGN_INS = 10;

interface Loop extends Pick<FindingText, "cause" | "title" | "remedy"> {
  repeats(transcript: Transcript): Row[];
  /** A usual gap between the last repeats that is shorter than this is no backoff. */
  gapMs: number;
  /** Each repeat follows the server's own lead, so it is a loop only if nothing ends it in time. */
  led?: true;
  /** The work that it is part of, which may be a driver's own. */
  work?: Evidence;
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

const LOOPS: Loop[] = [
  {
    cause: "reconnects_at_once",
    title: "Reopens a stream with no backoff",
    remedy: "Wait longer before each new try, and start over only after a stream has lasted.",
    // Many clients may share a run and open a stream each. The server tells them apart.
    repeats: ({ rows, run }) =>
      run.facts.peakListensPerSecond > 5
        ? rows.filter((row) => row.phase === "listen" && isFaulted(row))
        : [],
    gapMs: 150,
  },
  {
    cause: "lists_at_once",
    title: "Requests the list of tools in a tight loop",
    remedy: "Debounce list_changed, or only mark the list as stale.",
    repeats: ({ rows }) => rows.filter((row) => isList(row) && row.faults.includes("inject")),
    gapMs: 50,
  },
  {
    cause: "pages_for_ever",
    title: "Follows a repeating page cursor without end",
    remedy: "Stop at a cursor that was seen before, and offer each tool once.",
    repeats: ({ rows }) =>
      rows.filter((row) => isList(row) && isFaulted(row) && row.params?.cursor !== undefined),
    gapMs: 150,
    led: true,
    work: "paging",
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
    title: "Retries with no limit or backoff",
    remedy: "Try a few times at most, with a growing pause.",
    repeats: ({ rows }) =>
      longestChain(rows.filter((row) => row.phase !== "listen" && !isRedirect(row))),
    gapMs: 150,
    work: "retries",
  },
];

const SIGNS_IN_FOR_EVER = {
  cause: "signs_in_for_ever",
  title: "Asks the user to sign in again and again",
  remedy: "Give up when a fresh token is refused too.",
};

const findingOf = ({ cause, title, remedy }: typeof SIGNS_IN_FOR_EVER): FindingText => ({
  ...{ cause, title, remedy, severity: "medium" },
  why: "The loop wastes the client's CPU, and floods a server that is already in trouble.",
});

export const backsOff: Expectation = {
  says: "Repeats a request only with a bound or a backoff",
  code: "loop",
  holds: "always",
  explains: ["hang", "rejects_legal", "lost_tools", "vague_error"],
  needs: [],
  check(transcript, { listed }) {
    const { authorizations, executions } = transcript.run.facts;
    // Each step may have its own few tries.
    const signingIn = transcript.steps.find(
      ({ rows }) => rows.filter(isAuthorization).length > MAX_SIGN_INS,
    );
    if (signingIn && executions === 0) {
      const evidence = `The client was authorized ${authorizations} times.`;
      return broken(findingOf(SIGNS_IN_FOR_EVER), evidence, { step: signingIn });
    }
    // One loop often makes several kinds of request, and is still one defect.
    const verdicts = LOOPS.map((loop) => judgeLoop(transcript, loop, listed));
    return verdicts.find((it) => it?.is === "broken") ?? [met(), verdicts];
  },
};

/** How many of a list's entries are copies of another. */
const copiesIn = ({ tools = [] }: Step) => tools.length - new Set(tools.map((it) => it.name)).size;

/** A step that fails well after the timeout, or names none, was ended by something else, such as a bound. */
const endedByTime = (step: Step, { timeoutMs = 0 }: Transcript) =>
  step.outcome === "hang" ||
  (namesTimeout(step.error, step.end - step.start) && step.end - step.start < 1.2 * timeoutMs);

function judgeLoop(transcript: Transcript, loop: Loop, listed: boolean): Verdict | undefined {
  const { run, steps, unfinished, unseen } = transcript;
  const repeats = loop.repeats(transcript);
  const ofDriver = loop.work && unseen[loop.work];
  // A chain of tries begins with one that repeats nothing.
  const hasRepeated = repeats.length > (loop.led ? 0 : 1);
  if (ofDriver)
    return (listed ? hasRepeated : repeats.length > MANY) ? unknown(ofDriver) : undefined;
  // A request at the very start or end of a step is in its neighbour too.
  const middle = repeats[Math.floor(repeats.length / 2)];
  const step = steps.find(({ rows }) => rows.some((row) => row === middle));
  // From each answer to the next request: a slow server is no backoff of the client's.
  const gaps = repeats.flatMap((row, index) => {
    const next = repeats[index + 1];
    return next ? Math.max(0, startOf(next) - endOf(row)) : [];
  });
  const latest = gaps.slice(-9).sort((a, b) => a - b);
  const usualGap = latest[Math.floor(latest.length / 2)] ?? Infinity;
  const ranOutOfTime = unfinished !== undefined || (step && endedByTime(step, transcript));
  const isCutShort = listed && loop.led && ranOutOfTime && repeats.length > FEW;
  // A stall can hold a loop back until it looks like a few tries.
  if (repeats.length < MANY && !isCutShort)
    return listed && repeats.length > 5 ? met({ timed: true }) : undefined;
  if (usualGap >= loop.gapMs && !isCutShort) return met({ timed: true });

  const copies = step ? copiesIn(step) : 0;
  if (loop.led && run.facts.requests <= ABOVE_ANY_BOUND && copies < MANY) {
    if (!ranOutOfTime) return met();
    // A slow machine may not have reached the client's bound in the time.
    if (repeats.length < ABOVE_USUAL_BOUNDS) {
      const reason = `The time ran out after ${repeats.length} repeats, which may be below the client's limit. Run the case again, alone.`;
      return unknown(reason, { timed: true });
    }
  }
  const [first, last] = [repeats[0], repeats.at(-1)];
  const span = first && last ? startOf(last) - startOf(first) : 0;
  const offered = copies > 0 ? ` It then offered ${copies} copies of the same tools.` : "";
  const evidence = `The client sent ${last?.method ?? "GET"} ${repeats.length} times in ${seconds(span)}, at the end about ${usualGap} ms after each answer.${offered}`;
  return broken(findingOf(loop), evidence, { step });
}
