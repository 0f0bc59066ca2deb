import { isObject } from "../../core/json.ts";
import type { Authority } from "../oauth/authority.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Script } from "../script/schema.ts";
import { EchoWatcher } from "./echoes.ts";
import { IdWatcher } from "./ids.ts";
import { messageWatcher } from "./messages.ts";
import { OAuthWatcher } from "./oauth.ts";
import { OpeningWatcher } from "./opening.ts";
import { TaskWatcher } from "./tasks.ts";
import type { RunView, Watcher } from "./watcher.ts";

interface Parts {
  script: Script;
  authority: Authority | undefined;
  /** The run has had no request yet. */
  fromStart: boolean;
  hash(incoming: Incoming): string;
}

/**
 * Notes where a run's clients break the specification. It remembers in memory only, and errs one
 * way: what it has not seen, or could have an innocent cause, is no mistake.
 */
export function watchForMistakes({ script, authority, fromStart, hash }: Parts): Required<Watcher> {
  const run: RunView = { complete: fromStart, faulted: !fromStart };
  const watchers: Watcher[] = [
    messageWatcher(changesSchemas(script)),
    new OpeningWatcher(run),
    new IdWatcher(run, choosesIds(script)),
    new EchoWatcher(run, hash),
    ...(script.server?.tasks ? [new TaskWatcher()] : []),
    ...(authority ? [new OAuthWatcher(run, authority)] : []),
  ];
  return {
    arrived(request) {
      for (const watcher of watchers) watcher.arrived?.(request);
    },
    gaveUp(request, how) {
      for (const watcher of watchers) watcher.gaveUp?.(request, how);
    },
    answered(request, answer) {
      run.faulted ||= answer.faulted;
      run.complete &&= answer.outcome !== "malformed";
      for (const watcher of watchers) watcher.answered?.(request, answer);
    },
  };
}

/** Whether a script can send something that a client may answer under an id that is not ours. */
const choosesIds = ({ rules = [] }: Script) =>
  rules
    .flatMap((rule) => rule.do)
    .some((effect) =>
      effect.effect === "inject"
        ? !isObject(effect.message) || "id" in effect.message
        : effect.effect === "edit" || (effect.effect === "reply" && Boolean(effect.body)),
    );

const changesSchemas = ({ rules = [] }: Script) =>
  rules.some((rule) => rule.do.some((it) => it.effect === "change" && it.inputSchema));
