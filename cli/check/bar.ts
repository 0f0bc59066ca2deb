import pMap from "p-map";
import type { Finding } from "../../findings/finding.ts";
import { UserError } from "../errors.ts";
import type { Bar, Check } from "./config.ts";

const DEFAULT_TIMEOUT_S = 30;
/** Reasons that quote a timing can differ in every attempt. */
const MAX_REASONS = 5;
const MAX_LISTED = 20;

export const timeoutOf = ({ timeout }: Pick<Check, "timeout">): number =>
  (timeout ?? DEFAULT_TIMEOUT_S) * 1000;

/** Tells the user what a check is doing. */
export type Show = (activity: string) => void;

export interface CheckAttempt {
  /** What a gate tried: a revision and a requirement, or a tool and its arguments. */
  probe?: string;
  /** The outcome, or what stands for one. */
  observed: string;
  /** Empty if the attempt met the expectations. */
  unmet: string[];
  durationMs: number;
  /** It was stopped at the timeout, so its true duration is unknown. */
  stalled: boolean;
  /** The error, or the last line on stderr. */
  detail?: string | undefined;
  /** It never got as far as the thing that is checked. */
  unreachable?: boolean;
  /** Why the case, which a pattern took in, does not apply to this client. */
  skipped?: string | undefined;
  /** Of a gate, or of a check that expects findings or none. */
  findings?: Finding[];
}

/** A check that has been found sound, and can be attempted. */
export interface ReadyCheck extends Pick<Check, "description" | "bar"> {
  name: string;
  /** What the check says and will not do, each with its place in the file. */
  warnings: string[];
  /** Throws a `UserError` if it cannot be made. */
  run(show: Show): Promise<Tried>;
}

export interface Tried {
  attempts: CheckAttempt[];
  /** They repeat one another, so their reasons are counted and not listed. */
  alike?: boolean;
  /** Why the check is unmet, whatever its bar. */
  reasons?: string[];
  /** What it did not try, or found out on the way. */
  notes?: string[];
  /** Why it could not test what it is for. Unless it is unmet already, it then could not run. */
  incomplete?: string;
  /** Why there was nothing to try. */
  skipped?: string;
}

/** Makes exactly the attempts that a check asks for. None is made again because it failed. */
export async function repeated(
  { repeat, concurrency }: { repeat: number; concurrency: number },
  attempt: () => Promise<CheckAttempt>,
): Promise<Tried> {
  const attempts = await pMap(Array.from({ length: repeat }), attempt, { concurrency });
  if (attempts.every(({ unreachable }) => unreachable)) {
    throw new UserError(`Cannot connect to the server: ${attempts[0]?.detail}`);
  }
  const skipped = attempts.every((it) => it.skipped) ? attempts[0]?.skipped : undefined;
  return { attempts, alike: true, skipped };
}

export interface Distribution {
  attempts: number;
  passed: number;
  passRate: number;
  stalled: number;
  outcomes: Record<string, number>;
  durationMs: { min: number; p50: number; p95: number; p99: number; max: number };
}

export interface CheckResult {
  name: string;
  description?: string;
  status: "met" | "unmet" | "error" | "skipped";
  reasons: string[];
  warnings: string[];
  notes?: string[];
  bar: Bar;
  durationMs: number;
  distribution?: Distribution;
  attempts: CheckAttempt[];
}

export async function runCheck(check: ReadyCheck, show: Show): Promise<CheckResult> {
  const { name, description, warnings, bar } = check;
  const started = performance.now();
  const base = () => ({
    name,
    ...(description && { description }),
    warnings,
    bar,
    durationMs: Math.round(performance.now() - started),
  });
  try {
    const tried = await check.run(show);
    const { attempts, skipped, notes = [] } = tried;
    if (skipped) return { ...base(), status: "skipped", reasons: [skipped], attempts };
    return { ...base(), ...holdToBar(tried, bar), ...(notes.length > 0 && { notes }), attempts };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...base(), status: "error", reasons: [error.message], attempts: [] };
  }
}

function holdToBar(tried: Tried, bar: Bar) {
  const { attempts } = tried;
  // A stalled attempt never ended, so it ranks above all that did.
  const ranked = attempts.toSorted(
    (a, b) => Number(a.stalled) - Number(b.stalled) || a.durationMs - b.durationMs,
  );
  const at = (percent: number) =>
    ranked[Math.max(0, Math.ceil((percent * ranked.length) / 100) - 1)];
  const ms = (percent: number) => at(percent)?.durationMs ?? 0;
  const passed = attempts.filter(({ unmet }) => unmet.length === 0).length;
  const distribution: Distribution = {
    attempts: attempts.length,
    passed,
    passRate: passed / attempts.length,
    stalled: attempts.filter(({ stalled }) => stalled).length,
    outcomes: Object.fromEntries(tally(attempts.map(({ observed }) => observed))),
    durationMs: { min: ms(0), p50: ms(50), p95: ms(95), p99: ms(99), max: ms(100) },
  };

  const reasons = distribution.passRate < bar.passRate ? whyFailed(tried, passed, bar) : [];
  reasons.push(...(tried.reasons ?? []));
  if (bar.p99Ms !== undefined && (at(99)?.stalled || ms(99) > bar.p99Ms)) {
    const observed = at(99)?.stalled ? `a stall, stopped after ${ms(99)} ms` : `${ms(99)} ms`;
    reasons.push(`p99: expected at most ${bar.p99Ms} ms, observed ${observed}`);
  }
  const { incomplete } = tried;
  const status: CheckResult["status"] = reasons.length > 0 ? "unmet" : incomplete ? "error" : "met";
  if (incomplete) reasons.push(incomplete);
  return { status, reasons, ...(attempts.length > 0 && { distribution }) };
}

function whyFailed({ attempts, alike }: Tried, passed: number, bar: Bar): string[] {
  const unmet = attempts.flatMap((attempt) => attempt.unmet);
  if (attempts.length === 1) return unmet;
  if (!alike) {
    const distinct = [...new Set(unmet)];
    const more = distinct.splice(MAX_LISTED).length;
    return more > 0 ? [...distinct, `and ${more} more, which --json has`] : distinct;
  }
  return [
    `pass rate: expected at least ${bar.passRate}, observed ${passed} of ${attempts.length}`,
    ...tally(unmet)
      .slice(0, MAX_REASONS)
      .map(([reason, count]) => `${count}× ${reason}`),
  ];
}

/** Each distinct text and its count, the most frequent first. */
const tally = (texts: string[]) =>
  [...Map.groupBy(texts, (text) => text)]
    .map(([text, alike]): [string, number] => [text, alike.length])
    .sort(([, a], [, b]) => b - a);
