import type { Facts } from "../core/facts.ts";
import type { JsonObject } from "../core/json.ts";
import { type Era, eraOf, REVISIONS } from "../core/revisions.ts";
import { invalid, show, unknownName, validate } from "../core/validate.ts";
import type { Arming, Script } from "../worker/script/schema.ts";
import { askScenarios } from "./ask.ts";
import { baselineScenarios } from "./baseline.ts";
import { cacheScenarios } from "./cache.ts";
import { capabilityScenarios } from "./capabilities.ts";
import { catalogScenarios } from "./catalog.ts";
import { concurrencyScenarios } from "./concurrency.ts";
import type { Notes, Scenario } from "./define.ts";
import { elicitationScenarios } from "./elicitation.ts";
import { errorScenarios } from "./errors.ts";
import { fieldScenarios } from "./fields.ts";
import { framingScenarios } from "./framing.ts";
import { headerScenarios } from "./headers.ts";
import { httpScenarios } from "./http.ts";
import { describeScenario } from "./info.ts";
import { listenScenarios } from "./listen.ts";
import { oauthScenarios } from "./oauth.ts";
import { oauthDiscoveryScenarios } from "./oauth-discovery.ts";
import { oauthRefusalScenarios } from "./oauth-refusals.ts";
import { oauthTokenScenarios } from "./oauth-tokens.ts";
import { openStreamScenarios } from "./open-stream.ts";
import { promptScenarios } from "./prompts.ts";
import { reissue } from "./reissue.ts";
import { resourceScenarios } from "./resources.ts";
import { resultScenarios } from "./result.ts";
import { resultFormScenarios } from "./result-forms.ts";
import { sessionScenarios } from "./session.ts";
import { sseScenarios } from "./sse.ts";
import { stdioScenarios } from "./stdio.ts";
import { streamScenarios } from "./stream.ts";
import { taskScenarios } from "./tasks.ts";
import { timeoutScenarios } from "./timeout.ts";
import { tourOf } from "./tour.ts";
import { versionScenarios } from "./version.ts";

export const scenarios: Map<string, Scenario> = new Map(
  [
    ...baselineScenarios,
    ...errorScenarios,
    ...timeoutScenarios,
    ...streamScenarios,
    reissue,
    ...openStreamScenarios,
    ...concurrencyScenarios,
    ...resultScenarios,
    ...resultFormScenarios,
    ...fieldScenarios,
    ...resourceScenarios,
    ...promptScenarios,
    ...framingScenarios,
    ...httpScenarios,
    ...headerScenarios,
    ...sessionScenarios,
    ...listenScenarios,
    ...catalogScenarios,
    ...cacheScenarios,
    ...capabilityScenarios,
    ...versionScenarios,
    ...elicitationScenarios,
    ...askScenarios,
    ...taskScenarios,
    ...oauthScenarios,
    ...oauthRefusalScenarios,
    ...oauthDiscoveryScenarios,
    ...oauthTokenScenarios,
    ...stdioScenarios,
    ...sseScenarios,
    tourOf((id, params) => armScenario(id, params).script),
  ].map((scenario) => [scenario.id, scenario]),
);

/** All of them, or the one with this id. */
export const describeScenarios = (id?: string) =>
  [...scenarios.values()].filter((each) => !id || each.id === id).map(describeScenario);

/** A case's id is its scenario's id, a colon and its kind. */
function splitId(id: string): [scenario: string, kind?: string] {
  const colon = id.indexOf(":");
  return colon === -1 ? [id] : [id.slice(0, colon), id.slice(colon + 1)];
}

/** Whether an id is a built-in scenario's, with any kind: `armScenario` explains a wrong one. */
export const isBuiltIn = (id: string): boolean => scenarios.has(splitId(id)[0]);

/** Checks the parameters of a built-in scenario or case, and makes its script. */
export function armScenario(scenarioOrCase: string, given: JsonObject): Arming {
  const [id, kind] = splitId(scenarioOrCase);
  const scenario = scenarios.get(id);
  if (!scenario) throw new Error(`There is no scenario ${id}`);
  if (kind !== undefined) checkKind(scenario, kind, given.kind);
  const params = validate(scenario.params, { ...(kind && { kind }), ...given }, "params");
  const script = scenario.script(params);
  const { only } = notesOf(scenario, params);
  return { scenario: id, params, script: only ? confine(script, only) : script };
}

const notesOf = (scenario: Scenario, { kind }: JsonObject): Notes => ({
  ...scenario,
  ...scenario.kinds[String(kind)],
});

function checkKind({ id, kinds }: Scenario, kind: string, inParams: unknown): void {
  const known = Object.keys(kinds);
  if (!known.includes(kind)) {
    const message =
      known.length > 0
        ? `${unknownName("kind", kind, known)} The kinds of ${id} are ${known.join(", ")}.`
        : `Got the kind ${show(kind)}, but ${id} has no kinds. Give "${id}" alone.`;
    throw invalid([{ path: "scenario", message }]);
  }
  if (inParams !== undefined && inParams !== kind) {
    const message = `Got ${show(inParams)}, but the case's id says "${kind}". Give only one of them.`;
    throw invalid([{ path: "params.kind", message }]);
  }
}

/** A request from the other era is turned away, so it must not use up a rule's count. */
const confine = ({ server, rules = [] }: Script, era: Era): Script => ({
  server: { revisions: REVISIONS.filter((revision) => eraOf(revision) === era), ...server },
  // A request to an OAuth endpoint is of no era.
  rules: rules.map((rule) =>
    rule.when.method?.startsWith("oauth/") ? rule : { ...rule, when: { ...rule.when, era } },
  ),
});

/** Whether a run's client has met its fault or condition. */
export function wasReached({ scenario, params, script }: Arming, facts: Facts): boolean {
  const known = scenarios.get(scenario);
  const own = known && notesOf(known, params).reached?.(facts, script);
  return own ?? (script.rules?.length ? facts.faults > 0 : facts.calls > 0);
}
