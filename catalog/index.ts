import type { Facts } from "../core/facts.ts";
import type { JsonObject } from "../core/json.ts";
import { invalid, show, unknownName, validate } from "../core/validate.ts";
import type { Arming } from "../worker/script/schema.ts";
import { everyArgument } from "./arguments.ts";
import { askScenarios } from "./ask.ts";
import { baselineScenarios } from "./baseline.ts";
import { cacheScenarios } from "./cache.ts";
import { capabilityScenarios } from "./capabilities.ts";
import { catalogScenarios } from "./catalog.ts";
import { concurrencyScenarios } from "./concurrency.ts";
import type { Notes, Scenario } from "./define.ts";
import { elicitationScenarios } from "./elicitation.ts";
import { confine } from "./eras.ts";
import { errorScenarios } from "./errors.ts";
import { fieldScenarios } from "./fields.ts";
import { framingScenarios } from "./framing.ts";
import { headerScenarios } from "./headers.ts";
import { httpScenarios } from "./http.ts";
import { describeScenario, type ScenarioInfo } from "./info.ts";
import { interleaved } from "./interleaved.ts";
import { isolationScenarios } from "./isolation.ts";
import { listenScenarios } from "./listen.ts";
import { longScenarios } from "./long.ts";
import { mixedOf } from "./mixed.ts";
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
    interleaved,
    ...concurrencyScenarios,
    everyArgument,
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
    ...isolationScenarios,
    ...longScenarios,
    tourOf((id, params) => armScenario(id, params).script),
  ].map((scenario) => [scenario.id, scenario]),
);

// It borrows faults from the others.
const mixed = mixedOf((caseId) => {
  const { scenario, params, script } = armScenario(caseId, {});
  return { notes: notesOf(scenarioNamed(scenario), params), script };
});
scenarios.set(mixed.id, mixed);

/** All of them, or the one with this id. A mix's id gives its scenario with that one case. */
export function describeScenarios(id?: string): ScenarioInfo[] {
  if (!id) return [...scenarios.values()].map(describeScenario);
  const [name, kind] = splitId(id);
  const scenario = scenarios.get(name);
  if (!scenario || kind === undefined) return scenario ? [describeScenario(scenario)] : [];
  const notes = scenario.otherKind?.(kind);
  return notes ? [describeScenario({ ...scenario, kinds: { [kind]: notes } })] : [];
}

function scenarioNamed(id: string): Scenario {
  const scenario = scenarios.get(id);
  if (!scenario) throw new Error(`There is no scenario ${id}`);
  return scenario;
}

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
  const scenario = scenarioNamed(id);
  if (kind !== undefined) checkKind(scenario, kind, given.kind);
  const params = validate(
    scenario.params,
    { ...(kind !== undefined && { kind }), ...given },
    "params",
  );
  const script = scenario.script(params);
  const { only } = notesOf(scenario, params);
  return { scenario: id, params, script: only ? confine(script, only) : script };
}

function notesOf(scenario: Scenario, { kind }: JsonObject): Notes {
  return { ...scenario, ...(scenario.kinds[String(kind)] ?? scenario.otherKind?.(String(kind))) };
}

function checkKind({ id, kinds, otherKind }: Scenario, kind: string, inParams: unknown): void {
  const known = Object.keys(kinds);
  if (!known.includes(kind) && !otherKind) {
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

/** Whether a run's client has met its fault or condition. */
export function wasReached({ scenario, params, script }: Arming, facts: Facts): boolean {
  const known = scenarios.get(scenario);
  const own = known && notesOf(known, params).reached?.(facts, script);
  return own ?? (script.rules?.length ? facts.faults > 0 : facts.calls > 0);
}
