import { type Era, eraOf, REVISIONS } from "../core/revisions.ts";
import type { Script } from "../worker/script/schema.ts";
import type { Notes } from "./define.ts";

/** A request from the other era is turned away, so it must not use up a rule's count. */
export const confine = ({ server, rules = [], ...rest }: Script, era: Era): Script => ({
  ...rest,
  server: {
    ...server,
    revisions: (server?.revisions ?? REVISIONS).filter((revision) => eraOf(revision) === era),
  },
  rules: rules
    .filter(({ when }) => (when.era ?? era) === era)
    .map((rule) => (isOfOAuth(rule.when.method) ? rule : { ...rule, when: { ...rule.when, era } })),
});

/** The requests of a sign-in belong to no era. */
const isOfOAuth = (method = "") => method.startsWith("oauth/");

/**
 * Whether the eras do what a case is about in different ways, so that a client has other code for
 * each: listening, questions and tasks, a stream that breaks, and cancelling at a timeout.
 */
export function differsByEra(
  { server = {}, rules = [] }: Script,
  { expects, mix, listedOnly }: Notes,
): boolean {
  if (server.revisions || server.oauth || mix || listedOnly) return false;
  const breaks = rules.some((rule) => rule.do.some(({ effect }) => effect === "cut"));
  return Boolean(server.sessions || server.tasks || breaks || expects.includes("times_out"));
}
