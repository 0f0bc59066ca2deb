// Real sweeps of the careful client: whole, with one repair out, and with one defect planted.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CarefulClient, REPAIRS } from "../../clients/careful/index.ts";
import { FINDING_CODES } from "../../core/codes.ts";
import { ROOT } from "../cli/support/command.js";
import { sharedAccount } from "../support/account.js";
import { CAREFUL, CONTROLS, SPOILT, sweepOf } from "./support.js";

const server = sharedAccount();

/** The one case's result. */
async function sweep(id, era, driver, ...flags) {
  const transport = id.startsWith("stdio.") ? "stdio" : "http";
  const only = { only: [id], skip: CONTROLS.filter((it) => it !== id), transport };
  return (await sweepOf(server.api, [...driver, era, ...flags], only)).cases[0];
}

const findingsOfSpoilt = async (id, era, ...flags) =>
  (await sweep(id, era, SPOILT, ...flags)).findings;

/** The repair, a case that needs it, the client's era, and the finding without it. */
const FOUND_WITHOUT = [
  ["slow-person", "elicitation.slow_person", "legacy", "rejects_legal"],
  ["empty-result", "result.empty:empty_object", "legacy", "false_success"],
  ["invalid-tools", "catalog.awkward_tool:no_root_type", "modern", "lost_tools"],
  ["listening", "listen.silent", "modern", "hang"],
  ["require-pkce", "oauth.bad_metadata:no_pkce", "modern", "unsafe"],
  ["check-state", "oauth.bad_callback:wrong_state", "legacy", "unsafe"],
  ["expired-session", "session.expired:not_found", "legacy", "no_recovery"],
  ["no-answer", "stream.ends_unanswered:clean", "modern", "hang"],
  ["no-answer", "http.accepted_no_answer", "legacy", "hang"],
  ["lost-connection", "stdio.exit:mid_call", "modern", "no_recovery"],
  ["lost-connection", "stdio.exit:after_answer", "legacy", "no_recovery"],
  ["line-ends", "framing.sse:cr", "legacy", "rejects_legal"],
  ["null-cursor", "catalog.nulls:next_cursor", "legacy", "lost_tools"],
  ["big-numbers", "result.big_numbers", "modern", "lost_content"],
  ["end-session", "session.healthy", "legacy", "leak"],
  ["one-refresh", "oauth.refresh_rotation", "modern", "mistake"],
  ["unique-tools", "catalog.pagination:duplicate_page", "modern", "lost_tools"],
  ["reissue", "stream.reissue", "modern", "mistake"],
  ["no-answer", "resources.fails:lost", "legacy", "hang"],
  ["no-answer", "prompts.fails:lost", "modern", "hang"],
  ["invalid-tools", "catalog.odd_definition:nulls", "modern", "lost_tools"],
  ["invalid-tools", "catalog.odd_definition:wrong_types", "legacy", "lost_tools"],
  ["invalid-tools", "catalog.odd_definition:incomplete", "modern", "lost_tools"],
];

/** Repairs of what is short of a finding, each with what shows that it worked. */
const BETTER_WITH = [
  [
    "retry-after",
    "http.rate_limited:seconds",
    "modern",
    ({ client }) => client.outcome === "success",
  ],
  ["tasks", "tasks.lifecycle:asks", "modern", ({ facts }) => facts.answers === 1],
  ["tasks", "tasks.lifecycle:endless", "legacy", ({ facts }) => facts.taskCancels === 1],
  [
    "unauthorized",
    "auth.token_lifecycle",
    "modern",
    ({ client }) => /HTTP 401/.test(client.output.error),
  ],
];

const isDelete = ({ httpMethod }) => httpMethod === "DELETE";

/** The defect, a case that shows it, the client's era, the finding, and a repair that would hide it. */
const PLANTED = [
  ["drops-is-error", "errors.tool_error", "modern", "false_success"],
  ["keeps-first-block", "result.rich_content", "modern", "lost_content"],
  ["resends-at-once", "stream.ends_unanswered:clean", "legacy", "repeated_execution"],
  ["resends-at-once", "http.rate_limited:seconds", "modern", "ignored_wait", "retry-after"],
  ["throws-in-handler", "stream.stray_response", "modern", "crash"],
  ["retries-without-pause", "errors.http_status_per_method", "modern", "loop"],
  ["never-closes", "session.healthy", "legacy", "leak"],
  ["never-closes", "stdio.stubborn:ignores_eof", "legacy", "leak"],
  ["misses-the-exit", "stdio.exit:mid_line", "legacy", "hang"],
  ["dies-of-noise", "stdio.noise:json_log", "legacy", "lost_tools", "lost-connection"],
  ["hides-the-cause", "http.html_error", "modern", "vague_error"],
  ["omits-version-header", "session.healthy", "legacy", "mistake"],
];

/** Defects that one case is there to show, each with the cause of its finding. */
const CAUSES = [
  ["copies-tools", "fields.optional:tool", "drops_tool_fields"],
  ["pages-only-tools", "catalog.pagination:resources", "stops_paging_resources"],
  ["pages-only-tools", "catalog.pagination:prompts", "stops_paging_prompts"],
  ["drops-meta", "fields.optional:result", "drops_result_fields"],
  ["keeps-only-the-message", "fields.optional:error", "drops_error_data"],
  ["needs-a-description", "catalog.odd_definition:sparse", "drops_valid_tool"],
  ["refuses-long-descriptions", "catalog.odd_definition:ornate", "loses_tools_to_one_odd_tool"],
  ["refuses-odd-names", "catalog.awkward_tool:odd_characters", "loses_tools_to_one_odd_tool"],
  ["needs-items", "catalog.awkward_tool:loose_types", "loses_tools_to_one_odd_tool"],
  [
    "converts-output-schemas",
    "catalog.odd_definition:output_refs",
    "fails_on_an_output_schema_with_references",
  ],
  ...["keywords", "array", "invalid"].map((kind) => [
    "converts-output-schemas",
    `catalog.odd_definition:output_${kind}`,
    "loses_tools_to_one_odd_tool",
  ]),
  ["reads-first-contents", "resources.contents:several", "drops_resource_contents"],
  ["reads-only-text", "resources.contents:binary", "drops_resource_contents"],
  ["parses-uris", "resources.contents:odd_uris", "changes_uri"],
  ["hides-failed-reads", "resources.fails:error", "hides_failure"],
  ["times-only-calls", "resources.fails:stalls", "no_timeout"],
  ["remembers-resources", "resources.changed:unannounced", "stale_resource"],
  ["remembers-resources", "resources.changed:announced", "stale_resource", "legacy"],
  ["remembers-prompts", "prompts.messages:conversation", "mixes_up_answers"],
  ["drops-empty-arguments", "prompts.messages:conversation", "changes_prompt_arguments"],
  ["forgets-roles", "prompts.messages:conversation", "drops_result_fields"],
  ["takes-only-text-messages", "prompts.messages:blocks", "drops_prompt_messages"],
  ["hides-failed-prompts", "prompts.fails:error", "hides_failure"],
  ["times-only-calls", "prompts.fails:stalls", "no_timeout"],
  ["cuts-instructions", "instructions.long", "drops_instructions"],
  ["has-no-instructions", "instructions.long", "drops_instructions"],
  ["stops-waiting-in-silence", "timeout.late_response", "abandons_request"],
  [
    "shortens-its-client-id",
    "oauth.metadata_document",
    "fails_on_a_server_that_takes_metadata_documents",
  ],
  ["drops-structure", "result.both_forms:error_details", "keeps_only_text"],
  ["drops-text", "result.both_forms:different", "keeps_only_structured"],
  ["keeps-first-list", "cache.lists:stale", "expired_list"],
  ["keeps-first-list", "cache.private", "shares_private_list"],
  ["skips-validation", "result.schema_mismatch:missing_structured", "unchecked_output"],
  ["keeps-first-list", "http.list_fails", "keeps_failed_list"],
  ["strips-keywords", "catalog.awkward_tool:rich_keywords", "strips_schema"],
  ["fetches-refs", "catalog.awkward_tool:remote_ref", "fetches_ref"],
  ["needs-every-list", "capabilities.partial:no_tools", "fails_on_a_server_with_no_tools"],
  ["answers-in-order", "concurrency.calls:out_of_order", "mixes_up_answers"],
  ["fails-together", "concurrency.calls:one_fails", "fails_siblings"],
  ["keeps-first-interval", "tasks.lifecycle:slower_polls", "early_poll"],
  ["misses-the-failure", "tasks.lifecycle:fails", "polls_dead_task"],
  ["hides-task-failure", "tasks.lifecycle:fails", "hides_failure"],
  ["never-cancels", "tasks.lifecycle:endless", "abandons_task"],
  ["forgets-refresh-token", "oauth.token_response:keeps_refresh_token", "drops_refresh_token"],
  ["forgets-refresh-token", "oauth.refresh_rotation", "drops_rotated_token"],
  ["keeps-first-refresh-token", "oauth.refresh_rotation", "spent_refresh_token"],
  ["drops-token-that-has-no-time", "oauth.token_response:zero_expiry", "needless_sign_in"],
  [
    "never-registers-again",
    "oauth.refresh_refused:invalid_client",
    "dead_after_a_refresh_that_is_refused",
  ],
  [
    "keeps-refused-tokens",
    "oauth.refresh_refused:invalid_grant",
    "dead_after_a_refresh_that_is_refused",
  ],
  ["has-a-fixed-scope", "oauth.scopes:from_challenge", "picks_wrong_scope"],
  ["keeps-last-scope", "oauth.scopes:union", "drops_scopes"],
  ["keeps-first-client-id", "oauth.issuer_change", "other_issuers_client"],
];

describe.concurrent("a sweep", () => {
  test.for(FOUND_WITHOUT)("without %s, %s (%s) gives only %s", async (row, { expect }) => {
    const [repair, id, era, code] = row;
    const findings = await findingsOfSpoilt(id, era, "--without", repair);
    expect(findings).toMatchObject([{ code, repair: `clients/careful/${repair}.ts` }]);
    expect(await sweep(id, era, CAREFUL)).toMatchObject({ reached: true, findings: [] });
  });

  test.for(BETTER_WITH)(
    "%s is needed in %s (%s)",
    async ([repair, id, era, worked], { expect }) => {
      // It stays open for a while, so that what it goes on doing shows.
      const staying = [SPOILT, "--plant", "closes-late"];
      const whole = await sweep(id, era, ...staying);
      expect(whole).toMatchObject({ reached: true, findings: [] });
      expect(worked(whole)).toBe(true);
      const spoilt = await sweep(id, era, ...staying, "--without", repair);
      expect(worked(spoilt)).toBe(false);
    },
  );

  test("without lost-connection, an HTTP+SSE stream that ends shows all three of its defects", async ({
    expect,
  }) => {
    const findings = await findingsOfSpoilt(
      "sse.dropped:mid_call",
      "legacy",
      "--without",
      "lost-connection",
    );
    expect(findings.map(({ cause }) => cause).sort()).toEqual([
      "dead_after_an_http_sse_stream_that_ended",
      "no_initialize",
      "waits_for_dead_stream",
    ]);
    expect(await sweep("sse.dropped:mid_call", "legacy", CAREFUL)).toMatchObject({
      reached: true,
      findings: [],
    });
  });

  test("of a client whose tools are of its own type does not ask for the protocol's fields", async ({
    expect,
  }) =>
    expect(
      await sweep("fields.optional:tool", "modern", SPOILT, "--plant", "has-its-own-tools"),
    ).toMatchObject({ status: "clean" }));

  test.for(["has-only-a-client-id", "has-only-a-metadata-document"])(
    "of a client that %s runs the OAuth cases that need no registration",
    async (design, { expect }) => {
      const only = ["oauth.token_expiry", "oauth.bad_callback:wrong_iss", "oauth.client_auth:post"];
      const { cases } = await sweepOf(server.api, [...SPOILT, "--plant", design], { only });
      expect(cases.map(({ status }) => status)).toEqual(["clean", "clean", "inapplicable"]);
    },
  );

  test.for(PLANTED)("of a client that %s, %s (%s) gives only %s", async (row, { expect }) => {
    const [defect, id, era, code, repair = ""] = row;
    const findings = await findingsOfSpoilt(id, era, "--plant", defect, "--without", repair);
    expect(findings).toMatchObject([{ code }]);
  });

  test.for(CAUSES)(
    "of a client that %s, %s gives only %s",
    async ([defect, id, cause, era = "modern"], { expect }) =>
      expect(await findingsOfSpoilt(id, era, "--plant", defect)).toMatchObject([{ cause }]),
  );
});

describe("the careful client", () => {
  const name = "run_configured_test_scenario";
  const carefulAt = (run, repairs = Object.values(REPAIRS)) =>
    new CarefulClient({
      url: new URL(run.url),
      info: { name: "careful", version: "1.0.0" },
      timeoutMs: 30_000,
      repairs,
    });

  test("calls that find their session gone together share one new one, and each runs once", async () => {
    const run = await server.arm("session.expired");
    const careful = carefulAt(run);
    await careful.connect();
    const call = (message) =>
      careful.use((client, options) => client.callTool({ name, arguments: { message } }, options));
    await Promise.all(["a", "b", "c", "d"].map(call));
    await careful.close();
    expect(await run.rows({ method: "initialize" })).toHaveLength(2);
    expect(await run.facts()).toMatchObject({ executions: 4, repeatedExecutions: 0 });
  });

  // A notice that meets an open resume ends it for any client, so the call is cancelled before the first.
  test("only with abandoned-stream is the stream of a cancelled call not resumed", async () => {
    const retryMs = 3000;
    async function cancelledWith(repairs) {
      const run = await server.arm("stream.resume", { kind: "closes_again", retryMs });
      const careful = carefulAt(run, repairs);
      await careful.connect();
      const stop = new AbortController();
      const call = careful.use((client, options) =>
        client.callTool({ name }, { ...options, signal: stop.signal }),
      );
      await expect
        .poll(() => run.rows({ method: "tools/call" }))
        .toMatchObject([{ outcome: "no_answer" }]);
      stop.abort();
      await expect(call).rejects.toThrow();
      return { run, careful };
    }
    const { "abandoned-stream": repair, ...others } = REPAIRS;
    const whole = await cancelledWith([repair, ...Object.values(others)]);
    const spoilt = await cancelledWith(Object.values(others));
    // The whole client began first, so its resume would have come by now.
    await expect.poll(async () => (await spoilt.run.facts()).resumes).toBeGreaterThan(0);
    expect(await whole.run.facts()).toMatchObject({ cancelNotices: 1, resumes: 0 });
    await Promise.all([whole, spoilt].map(({ careful }) => careful.close()));
  });

  test("a connection that opens after the client has closed is ended", async () => {
    const run = await server.arm("session.healthy");
    const careful = carefulAt(run);
    const connecting = careful.connect();
    await careful.close();
    await expect(connecting).rejects.toThrow("has been closed");
    expect((await run.rows()).filter(isDelete)).toHaveLength(1);
  });
});

test("every code and every repair is covered above, and every repair is in use", () => {
  const codes = [...FOUND_WITHOUT, ...PLANTED].map(([, , , code]) => code);
  // The careful client asks no model, and has one server.
  expect(new Set([...codes, "refused_by_model", "no_isolation"])).toEqual(new Set(FINDING_CODES));

  const careful = join(ROOT, "clients/careful");
  const files = readdirSync(careful)
    .filter((file) => readFileSync(join(careful, file), "utf8").includes(": Repair ="))
    .map((file) => file.replace(".ts", ""));
  expect(Object.keys(REPAIRS).sort()).toEqual(files.sort());
  const tested = [...FOUND_WITHOUT, ...BETTER_WITH].map(([repair]) => repair);
  expect(new Set([...tested, "abandoned-stream"])).toEqual(new Set(files));
});
