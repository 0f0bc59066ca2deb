import { FACETS } from "../../../core/facets.ts";
import { nearMiss } from "../../../core/suggest.ts";
import { show, unknownName } from "../../../core/validate.ts";
import type { When } from "../schema.ts";
import type { Setup } from "../setup.ts";
import { OF_A_SERVER, ONLY_IN, PARAMS_BY_METHOD } from "./methods.ts";
import { mayBeListed, namesOf } from "./names.ts";
import { whyAbsent } from "./pointers.ts";
import { ignored, meets, type Reading, type ReadRule, type Warnings } from "./reading.ts";

const NEVER = "The rule will not fire.";

/** Conditions that no request meets, or that every request meets. */
export function* warnOfWhen(rule: ReadRule, reading: Reading): Warnings {
  const { when } = rule;
  const { setup } = reading;
  const path = `${rule.path}.when`;
  const doubts = {
    method: doubtMethod(when, setup) ?? doubtListening(rule, setup),
    name: doubtName(when, reading),
    auth: doubtAuth(when, setup),
    lacksScope: doubtScope(when, setup),
    chance: when.chance === 0 && `It is 0. ${NEVER}`,
  };
  for (const [field, message] of Object.entries(doubts)) {
    if (message) yield { path: `${path}.${field}`, message };
  }

  const own =
    setup.tools && when.method === "tools/call" ? [...setup.tools, ...setup.extraTools] : [];
  const tools = own.filter(({ name }) => (when.name ?? name) === name);
  for (const [pointer, value] of Object.entries(when.params ?? {})) {
    const reason = whyAbsent(pointer, when.method, tools);
    const outcome = value === null ? "Every request meets this." : NEVER;
    if (reason) yield { path: `${path}.params.${pointer}`, message: `${outcome} ${reason}` };
  }
  if (when.chance === undefined) {
    yield* ignored({ path, written: rule.writtenWhen }, ["seed"], "the rule has no chance.");
  }
}

function doubtMethod({ method, era }: When, setup: Setup): string | undefined {
  if (PARAMS_BY_METHOD.has(method)) {
    if (method.startsWith("oauth/") && !setup.oauth) {
      return `${NEVER} The run has no authorization server. Add "oauth": {} to the server.`;
    }
    if (method.startsWith("tasks/") && !setup.tasks)
      return `No client is given a task. Add "tasks": {} to the server.`;
    const only = ONLY_IN.get(method);
    return era && only && era !== only
      ? `${NEVER} Only ${only} clients send ${show(method)}. Remove "era".`
      : undefined;
  }
  if (OF_A_SERVER.test(method)) {
    return `${NEVER} Only a server sends ${show(method)}. To send it, use an inject or ask effect.`;
  }
  if (/^(GET|POST|DELETE)$/i.test(method)) {
    return `${NEVER} It is an HTTP method. Give "*" for any POST, or "listen" for the GET.`;
  }
  const known = [...PARAMS_BY_METHOD.keys()];
  const [family, member] = method.split("/");
  // An extension has methods of its own, under a name of its own.
  const extension = member && !known.some((each) => each.startsWith(`${family}/`));
  if (extension && !nearMiss(method, known)) return undefined;
  return `${NEVER} ${unknownName("method", method, known)}`;
}

/** A `reply` or an `error` can answer a legacy GET that the server itself would refuse. */
function doubtListening({ when, effects }: ReadRule, setup: Setup): string | undefined {
  if (when.method !== "listen" && when.method !== "resume") return undefined;
  if (setup.sessions || !meets("legacy", setup, when)) return undefined;
  if (setup.sse && when.method === "listen") return undefined;
  if (effects.some(({ effect }) => effect.effect === "reply" || effect.effect === "error")) return;
  const otherwise = when.method === "listen" ? ', or "era": "modern" to the rule' : "";
  return `With no sessions, a legacy client has no stream to ${when.method === "listen" ? "listen to" : "resume"}. Add "sessions": true to the server${otherwise}.`;
}

const FACET_BY_METHOD = new Map<string, readonly (typeof FACETS)[number][]>([
  ["tools/call", ["tools"]],
  ["prompts/get", ["prompts"]],
  ["resources/read", ["resources"]],
  ["resources/subscribe", ["resources"]],
  ["resources/unsubscribe", ["resources"]],
  ["request", FACETS],
  ["*", FACETS],
]);

function doubtName({ method, name }: When, reading: Reading): string | undefined {
  if (name === undefined || !PARAMS_BY_METHOD.has(method)) return undefined;
  const facets = FACET_BY_METHOD.get(method);
  if (!facets) return `${NEVER} ${show(method)} names no tool, prompt or resource. Remove "name".`;
  if (facets.some((facet) => mayBeListed(name, facet, reading))) return undefined;
  const known = facets.flatMap((facet) => namesOf(facet, reading));
  return `No client is offered this. ${unknownName("name", name, known)}`;
}

function doubtAuth({ auth, method }: When, { oauth }: Setup): string | undefined {
  if (auth && !oauth) return `${NEVER} No request is challenged. Add "oauth": {} to the server.`;
  if (auth && method.startsWith("oauth/"))
    return `${NEVER} Only an MCP request is challenged. Remove "auth".`;
  return undefined;
}

function doubtScope({ method, lacksScope }: When, { oauth }: Setup): string | undefined {
  if (lacksScope === undefined) return undefined;
  if (!oauth) {
    return 'Every request meets this, since no token has scopes. Add "oauth": {} to the server.';
  }
  if (oauth.scopes.includes(lacksScope) && !method.startsWith("oauth/")) {
    return `${NEVER} OAuth turns such a request away first. Move the scope to oauth.extraScopes.`;
  }
  return undefined;
}
