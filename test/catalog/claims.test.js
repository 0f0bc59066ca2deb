// What a case says of a correct client is a promise that a sweep checks it. So each clause has to
// use a phrase below, and the case has to hold an expectation or a mistake that checks that phrase.
// What Misfire cannot see goes under `unchecked`.
import { expect, test } from "vitest";
import { describeScenarios } from "../../catalog/index.ts";
import { mistakeOf } from "../../core/mistakes.ts";
import { EXPECTATION_NAMES, EXPECTATIONS } from "../../findings/expectations/index.ts";

const SUCCEEDS = "accepts connects keeps_tools falls_back decompresses reads_answers";

/** A phrase, and the expectations or mistakes of which one checks it. */
const PHRASES = [
  [
    /^connects|lists (the tools?\b(?! again when)|and calls)|calls it\b|calls go on|\bworks(?! with what)\b|goes on there/,
    SUCCEEDS,
  ],
  [
    /takes (the result|them|any)|(reads|puts) (the same|the message|the response|the stream|it together)|splits what/,
    SUCCEEDS,
  ],
  [
    /ignores (them|events|the annotation)|skips (them|the empty)|works with what|reports success|gives the result/,
    SUCCEEDS,
  ],
  [
    /signs in\b(?! once)|finds it|picks the bearer|tries all three|follows the 401|uses the (access token|token_endpoint)/,
    SUCCEEDS,
  ],
  [
    /answers(, |$| the| each| once)|sends (the model's|values of)|polls on|waits for the event|resolves it/,
    SUCCEEDS,
  ],
  [
    /resumes by|authorizes again for|sends the call with|reads stderr|on stderr|does not fail the call/,
    SUCCEEDS,
  ],
  [
    /falls? back to|fallback depend|then sends initialize|picks one of|goes on with that|offers the same tools/,
    SUCCEEDS,
  ],
  [
    /keeps the healthy|adapts the odd|carries on|reads on(?! to the message)|stays connected|facets that work|null for an absent|end of the list/,
    "keeps_tools",
  ],
  [
    /stays usable|later calls work|then goes on|new (initialize|session|stream)|starts the process again(?! a few)|initializes again\b(?!$)/,
    "recovers",
  ],
  [
    /authorizes again(?! for|, and does not loop|$)|registers again|drops its (tokens|registration)|resource metadata again|dead session/,
    "recovers",
  ],
  [/^authorizes again$|^initializes again$/, "recovers backs_off"],
  [
    /reports (a |the |an |that |it )|fails (the call|that call|at once|what was open)|^fails/,
    "reports_failure rejects_invalid explains explains_opening fails_fast keeps_siblings",
  ],
  [/keeps the second server/, "isolates"],
  [/reads on to the message/, SUCCEEDS],
  [/does not send the id back/, "removed_feature"],
  [/waits longer before each/, "slows_down"],
  [/at once|as soon as/, "fails_fast reads_again"],
  [
    /with its text|its code and message|the status(?! or)|passes the text to|the task's error|reports the limit|says why|which revision|share no revision|not authorized/,
    "explains explains_opening",
  ],
  [
    /loop|again and again|backoff|\bfew\b|a try or two|bounded number|debounces|repeated cursor/,
    "backs_off",
  ],
  [/times out|timeout|a deadline/, "times_out cancels_task fails_fast falls_back"],
  [/cancels(?! the task)/, "cancels"],
  [/cancels the task|tasks\/cancel/, "cancels_task"],
  [
    /does not (send (it|the call) again|retry by itself|call the tool again|run the tool again)/,
    "runs_once",
  ],
  [/does not keep sending/, "heeds_refusal"],
  [/sends the call again, with a new id/, "reissues"],
  [/survives|ignores the (late|second|stray)|takes the first response/, "survives"],
  [
    /passes (on |the |its )|says which it cannot|takes (all of it|the right one)|cut it short/,
    "passes_content explains",
  ],
  [/passes both/, "passes_both_forms"],
  [/keeps (each|its code|its data|its role)|^an agent need not|^its data/, "keeps_fields"],
  [/keeps its digits|no other number/, "keeps_number"],
  [/text unchanged/, "keeps_text"],
  [/says that the call failed/, "flags_error"],
  [/decompresses/, "decompresses"],
  [/its own answer|drops its answer/, "matches_answers"],
  [/^no other$|that call alone/, "keeps_siblings"],
  [/^replies|for the call's answer/, "replies"],
  [/against the schema/, "validates_output"],
  [/makes no call until|need not retry/, "waits"],
  [/empty list in its place/, "lists_after_failure"],
  [/without waiting for the stream/, "listens_aside"],
  [/sends a delete/, "ends_session"],
  [/sigterm|sigkill|ends the process/, "closes"],
  [/when it is told|offers the new list/, "lists_again"],
  [/fetches the list again when/, "heeds_lifetime"],
  [/with its new token/, "keeps_lists_private"],
  [/nextcursor until|reads to the end|empty cursor back|part of the list/, "follows_pages"],
  [/each item once/, "offers_once"],
  [/offers them all/, "offers_tools"],
  [/leaves (that tool|those five tools) out/, "drops_tool"],
  [/does not fetch it/, "fetches_no_ref"],
  [/whole schema/, "keeps_schema"],
  [/as it was given/, "sends_as_given"],
  [/new contents/, "reads_again"],
  [/all of the instructions/, "passes_instructions"],
  [/stops polling/, "ends_with_task"],
  [
    /sends no code|compares iss|checks the state|does not use the document|refuses to authorize|^stops$|calls no tool/,
    "refuses",
  ],
  [/signs in once|does not ask again|refreshes once for each/, "signs_in_once"],
  [/one refresh at a time|new refresh token|uses that the next time/, "refreshes_once"],
  [/refresh token that it has|uses it again/, "keeps_refresh_token"],
  [/together with those/, "keeps_scopes"],
  [/asks for the scope in/, "asks_for_scope"],
  [/mirrors/, "header_mismatch"],
  [/cancellation for initialize/, "cancelled_initialize"],
  [/retry interval/, "early_resume"],
  [/session id with every/, "missing_session_id"],
  [/token with every/, "missing_token"],
  [/cursor as opaque|back unchanged/, "invented_cursor"],
  [/only what is advertised/, "unoffered_capability"],
  [/names that revision/, "wrong_version_header"],
  [/form's schema/, "invalid_form_answer"],
  [/file uri/, "bad_root"],
  [/sends its roots|answers both/, "unanswered_input"],
  [/echoes that state|no requeststate/, "wrong_state"],
  [/polls at the interval/, "early_poll"],
  [/notifications\/cancelled for a task/, "cancelled_task_by_notice"],
  [/old client id/, "other_issuers_client"],
];

/** It only says where the clause before it holds. */
const EXTENDS = /^does (so|not) on (any|other|earlier) revision/;
/** Every case is held to these. Of `accepts`, only the listed form demands a success. */
const ALWAYS = EXPECTATION_NAMES.filter(
  (it) => EXPECTATIONS[it].holds === "always" && it !== "accepts",
);
const LEVELS = {
  "Required (MUST)": "must",
  "Recommended (SHOULD)": "should",
  "Our advice": "advice",
};

function clausesOf(correctClient) {
  const [, ...parts] = correctClient.split(
    /(Required \(MUST\)|Recommended \(SHOULD\)|Our advice|Not checked): /,
  );
  return parts.flatMap((lead, index) =>
    index % 2 === 0 && LEVELS[lead]
      ? parts[index + 1]
          .toLowerCase()
          .split(/\.(?: |$)|, and /)
          .filter((text) => text !== "" && !EXTENDS.test(text))
          .map((text) => ({ level: LEVELS[lead], text }))
      : [],
  );
}

/** What is wrong with each clause that the case does not check. */
function uncheckedIn({ correctClient, expectations }) {
  const levelsOf = (name) => [
    ...expectations
      .filter(({ rule }) => rule === name)
      .flatMap(({ basis }) => Object.values(basis)),
    ...(ALWAYS.includes(name) ? [EXPECTATIONS[name].basis ?? "advice"] : []),
    ...(mistakeOf(name) && !mistakeOf(name).excuse ? [mistakeOf(name).basis] : []),
  ];
  const clauses = clausesOf(correctClient).map((clause) => ({
    ...clause,
    checks: PHRASES.filter(([phrase]) => phrase.test(clause.text)).map(([, names]) => names),
  }));
  const levelsIn = (names) => names.split(" ").flatMap(levelsOf);
  const unbacked = ["must", "should"].filter((level) => {
    const stated = clauses.filter((it) => it.level === level);
    return (
      stated.length > 0 && !stated.flatMap(({ checks }) => checks.flatMap(levelsIn)).includes(level)
    );
  });
  return [
    ...clauses.flatMap(({ text, checks }) =>
      checks.length === 0
        ? `"${text}" has no phrase that an expectation checks`
        : checks
            .filter((names) => levelsIn(names).length === 0)
            .map((names) => `"${text}" needs one of: ${names}`),
    ),
    ...unbacked.map((level) => `no expectation is a ${level.toUpperCase()}`),
  ];
}

const CASES = describeScenarios().flatMap(({ cases }) => cases);

test("all that a case says of a correct client is checked, as strictly as it is stated", () => {
  expect(CASES.flatMap((each) => uncheckedIn(each).map((flaw) => `${each.id}: ${flaw}`))).toEqual(
    [],
  );
});

test("each phrase is in use, and names expectations or mistakes that exist", () => {
  const texts = CASES.flatMap(({ correctClient }) =>
    clausesOf(correctClient).map(({ text }) => text),
  );
  expect(PHRASES.filter(([phrase]) => !texts.some((text) => phrase.test(text)))).toEqual([]);
  const names = PHRASES.flatMap(([, each]) => each.split(" "));
  expect(names.filter((name) => !EXPECTATIONS[name] && !mistakeOf(name))).toEqual([]);
});

test.each([
  ["catalog.pagination:duplicate_page", "offers_once"],
  ["session.healthy", "ends_session"],
  ["stream.reissue", "reissues"],
])("%s would be caught without %s", (id, lost) => {
  const { correctClient, expectations } = CASES.find((each) => each.id === id);
  const rest = expectations.filter(({ rule }) => rule !== lost);
  expect(uncheckedIn({ correctClient, expectations: rest })).toContainEqual(
    expect.stringContaining(lost),
  );
});
