import type { JsonObject } from "../json.ts";
import { type Era, eraOf, REVISIONS } from "../protocol/revisions.ts";
import type { Facts } from "../record/facts.ts";
import type { Arming, Script } from "../script/schema.ts";
import { validate } from "../validate.ts";
import { askScenarios } from "./ask.ts";
import { baselineScenarios } from "./baseline.ts";
import { catalogScenarios } from "./catalog.ts";
import { elicitationScenarios } from "./elicitation.ts";
import { errorScenarios } from "./errors.ts";
import { framingScenarios } from "./framing.ts";
import { httpScenarios } from "./http.ts";
import { describeScenario } from "./info.ts";
import { listenScenarios } from "./listen.ts";
import { oauthScenarios } from "./oauth.ts";
import { resultScenarios } from "./result.ts";
import { sessionScenarios } from "./session.ts";
import { streamScenarios } from "./stream.ts";
import { timeoutScenarios } from "./timeout.ts";
import { versionScenarios } from "./version.ts";

export const scenarios = new Map(
  [
    ...baselineScenarios,
    ...errorScenarios,
    ...timeoutScenarios,
    ...streamScenarios,
    ...resultScenarios,
    ...framingScenarios,
    ...httpScenarios,
    ...sessionScenarios,
    ...listenScenarios,
    ...catalogScenarios,
    ...versionScenarios,
    ...elicitationScenarios,
    ...askScenarios,
    ...oauthScenarios,
  ].map((scenario) => [scenario.id, scenario]),
);

export const describeScenarios = () => [...scenarios.values()].map(describeScenario);

/** Checks a built-in scenario's parameters, and makes its script. */
export function armScenario(id: string, given: JsonObject): Arming {
  const scenario = scenarios.get(id);
  if (!scenario) throw new Error(`There is no scenario ${id}`);
  const aliases = new Map(Object.entries(scenario.aliases ?? {}));
  const named = Object.entries(given).map(([name, value]) => [aliases.get(name) ?? name, value]);
  const params = validate(scenario.params, Object.fromEntries(named), "params");
  const script = scenario.script(params);
  return { scenario: id, params, script: scenario.only ? confine(script, scenario.only) : script };
}

/** A request from the other era is turned away, so it must not use up a rule's count. */
const confine = ({ server, rules = [] }: Script, era: Era): Script => ({
  server: { revisions: REVISIONS.filter((revision) => eraOf(revision) === era), ...server },
  rules: rules.map((rule) => ({ ...rule, when: { ...rule.when, era } })),
});

/** Whether a run's client has met its fault or condition. */
export function wasReached({ scenario, script }: Arming, facts: Facts): boolean {
  const own = scenarios.get(scenario)?.reached?.(facts, script);
  return own ?? (script.rules?.length ? facts.faults > 0 : facts.calls > 0);
}
