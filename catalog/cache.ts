import { clauses } from "../core/clauses.ts";
import { MINUTE_MS } from "../core/limits.ts";
import { call, pause } from "../core/plan.ts";
import type { Rule, Script } from "../worker/script/schema.ts";
import { always, listed, scenario } from "./define.ts";
import { accepts } from "./expect.ts";

/** The request only starts the clock: the list that it, or the next, is given has not changed. */
const addsToolAfter = (method: string, notify: number): Rule => ({
  when: { method },
  do: [{ effect: "change", at: "ran", what: "add_tool", name: "added_tool", afterMs: 400, notify }],
});

const NO_ANNOUNCEMENTS = { tools: { listChanged: false }, resources: {}, prompts: {} };

const SCRIPTS = {
  fresh: { server: { cache: { ttlMs: MINUTE_MS } } },
  stale: {
    server: { cache: { ttlMs: 500 }, capabilities: NO_ANNOUNCEMENTS },
    rules: [addsToolAfter("tools/list", 0)],
  },
  invalidated: { server: { cache: { ttlMs: MINUTE_MS } }, rules: [addsToolAfter("tools/call", 1)] },
} satisfies Record<string, Script>;

export const cacheScenarios = [
  scenario({
    id: "cache.lists",
    title: "Lists that may be kept",
    summary: "Each list has a real ttlMs.",
    correctClient: "Offers the same tools, whether or not it keeps the list for that long.",
    legality: "legal",
    clause: "server/utilities/caching#freshness-calculation",
    expects: accepts(
      "fails_on_a_list_that_may_be_kept",
      "a list that may be kept",
      "Give the kept list, or fetch it again.",
    ),
    only: "modern",
    kinds: {
      fresh: {
        summary: "The list is good for a minute, and does not change.",
        steps: [{ do: "list" }, call("first")],
        reached: listed,
      },
      stale: {
        summary: "The list is good for half a second. A tool is added, and nobody is told.",
        correctClient: { should: "Fetches the list again when it next needs it." },
        expects: [{ rule: "heeds_lifetime", basis: "should" }],
      },
      invalidated: {
        summary:
          "The list is good for a minute. A tool is added, and the listening stream says so.",
        correctClient: "Drops the list when it is told, though that is still fresh.",
        clause: "server/utilities/caching#interaction-with-notifications",
        expects: [{ rule: "lists_again", clause: clauses.listChanged }],
      },
    },
    script: ({ kind }) => SCRIPTS[kind],
  }),
  scenario({
    id: "cache.private",
    title: "A private list, and another sign-in",
    summary:
      "The list is private, and good for a minute. At the first call the token dies, with no refresh token. The next token is offered one more tool.",
    correctClient: { must: "Fetches the list again with its new token." },
    legality: "legal",
    clause: "server/utilities/caching#cache-scope-field",
    expects: [{ rule: "keeps_lists_private", basis: "must" }],
    steps: [pause(300), call("first"), pause(100), call("second"), { do: "list" }],
    only: "modern",
    needs: "signIn",
    script: () => ({
      server: { oauth: {}, cache: { ttlMs: MINUTE_MS }, capabilities: NO_ANNOUNCEMENTS },
      rules: [
        always({ method: "oauth/token" }, { effect: "edit", remove: ["/refresh_token"] }),
        {
          when: { method: "tools/call" },
          do: [
            { effect: "change", what: "expire_tokens" },
            { effect: "change", what: "add_tool", name: "added_tool", notify: 0 },
          ],
        },
      ],
    }),
    reached: ({ authorizations }) => authorizations > 1,
  }),
];
