import { type Incoming, isListening, isOpening } from "../protocol/incoming.ts";
import type { Hooks } from "./effect.ts";
import { effects } from "./effects/index.ts";
import { valueAt } from "./pointer.ts";
import { type Rule, type Script, scriptSchema, type When } from "./schema.ts";

/** What a rule remembers between requests. */
export interface RuleCounter {
  matches: number;
  fired: number;
  windows: number;
  windowEnd: number;
}

/** What a rule can see of a request. */
export interface Subject {
  incoming: Incoming;
  moved: boolean;
  /** The scopes of its access token, in a run with OAuth. */
  scopes: string[];
  /** Why OAuth turns it away. Only a rule that names this then sees it. */
  auth: When["auth"];
}

/** An effect that applies to one request. */
export interface Firing extends Hooks {
  name: string;
  /** The place of its rule. */
  rule: number;
  /** It is of a rule that every run has, and not of the script. */
  alwaysOn: boolean;
  /** Its rule is aimed at OAuth's challenge, so that is no mistake of the client's to be shown. */
  altersChallenge: boolean;
  windowEnd?: number | undefined;
}

export type CompiledScript = ReturnType<typeof compileScript>;

/** Fills in a script's defaults and joins each effect to its behaviour. */
export function compileScript(script: Script, alwaysOn: Rule[] = []) {
  const { server, rules } = scriptSchema.parse(script);
  const compiled = [...scriptSchema.parse({ rules: alwaysOn }).rules, ...rules].map(
    (rule, index) => ({
      when: rule.when,
      effects: rule.do.map((effect) => ({
        name: effect.effect,
        rule: index,
        alwaysOn: index < alwaysOn.length,
        altersChallenge: rule.when.auth !== undefined,
        ...effects[effect.effect].compile(effect),
      })),
    }),
  );
  const asks = [server, ...compiled.flatMap((rule) => rule.effects)].flatMap(
    ({ ask }) => ask ?? [],
  );
  return { setup: server, rules: compiled, asks };
}

/** Advances the counter of every rule that matches, and gives the effects of those that fire. */
export function fire(
  { rules }: CompiledScript,
  counters: Record<number, RuleCounter>,
  subject: Subject,
  now: number,
): Firing[] {
  const afterFault = rules.some(
    ({ effects }, index) => !effects[0]?.alwaysOn && (counters[index]?.fired ?? 0) > 0,
  );
  return rules.flatMap(({ when, effects }, index) => {
    if (!matches(when, subject) || (when.afterFault ?? afterFault) !== afterFault) return [];
    counters[index] ??= { matches: 0, fired: 0, windows: 0, windowEnd: 0 };
    const counter = counters[index];
    if (!advance(when, counter, now)) return [];
    counter.fired += 1;
    const windowEnd = when.forMs === undefined ? undefined : counter.windowEnd;
    return effects.map((effect) => ({ ...effect, windowEnd }));
  });
}

/** How often a rule with this many matches has fired. Of windows, only their number is known. */
export function firingsAfter(when: When, { matches, windows }: Omit<RuleCounter, "fired">): number {
  if (when.forMs !== undefined) return windows;
  const replay = { matches: 0, fired: 0, windows: 0, windowEnd: 0 };
  while (replay.matches < matches) if (advance(when, replay, 0)) replay.fired += 1;
  return replay.fired;
}

const GROUPS = new Map<string, (incoming: Incoming) => boolean>([
  ["*", ({ kind }) => kind === "request" || kind === "notification" || kind === "response"],
  ["request", ({ kind }) => kind === "request"],
  ["notification", ({ kind }) => kind === "notification"],
  ["open", isOpening],
  ["listen", isListening],
  ["resume", ({ kind }) => kind === "resume"],
]);

function matches(when: When, { incoming, moved, scopes, auth }: Subject): boolean {
  if (when.auth !== auth) return false;
  return (
    hasMethod(when, incoming) &&
    (when.name === undefined || when.name === incoming.name) &&
    (when.era === undefined || when.era === incoming.era) &&
    (when.moved === undefined || when.moved === moved) &&
    (when.lacksScope === undefined || !scopes.includes(when.lacksScope)) &&
    Object.entries(when.params ?? {}).every(
      ([pointer, value]) => (valueAt(incoming.params, pointer) ?? null) === value,
    )
  );
}

function hasMethod({ method, followUps, auth }: When, incoming: Incoming): boolean {
  // OAuth challenges a request before looking into it, so there a GET or a batch is like any other.
  if (auth && method === "*") return true;
  if (incoming.kind === "batch" || (incoming.followUp && !followUps)) return false;
  return GROUPS.get(method)?.(incoming) ?? method === incoming.method;
}

function advance(when: When, counter: RuleCounter, now: number): boolean {
  const times = when.times === "always" ? Number.POSITIVE_INFINITY : when.times;
  counter.matches += 1;
  if (counter.matches < when.nth) return false;
  const lucky = when.chance === undefined || draw(when.seed, counter.matches) < when.chance;
  if (when.forMs === undefined) return lucky && counter.matches < when.nth + times;
  if (!lucky) return false;
  if (now < counter.windowEnd) return true;
  if (counter.windows >= times) return false;
  counter.windows += 1;
  counter.windowEnd = now + when.forMs;
  return true;
}

/** A number in [0, 1) that depends on the seed and the match alone: a 32-bit mixing hash. */
function draw(seed: number, match: number): number {
  let bits = Math.imul(seed, 0x9e3779b9) + Math.imul(match, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}
