// Bugs that people have reported in public, each planted in the careful client by itself. Each is a
// mutant with a `report`. The plants and their sentences are our own.
import { FIRST } from "./reported/first.js";
import { SECOND } from "./reported/second.js";

export const REPORTED = { ...FIRST, ...SECOND };

const ODD_TOOL = "loses_tools_to_one_odd_tool";
const NO_SIGN_IN = ["oauth.healthy", "fails_on_a_healthy_oauth_flow"];

/** As in expected.js. Misfire holds a session for each call to be sound, so that has no line. */
export const SHOWN_BY = {
  "ping-not-found": ["ask.ping", "fails_on_a_ping"],
  "http-error-waits": ["http.html_error", "waits_after_failure"],
  "empty-content-throws": ["result.empty:empty_content", "fails_on_a_result_with_no_content"],
  "stdio-ignores-is-error": ["errors.tool_error", "drops_is_error"],
  "rich-error-succeeds": ["result.both_forms:error_details", "drops_is_error"],
  "structured-hides-content": ["result.both_forms:different", "keeps_only_structured"],
  "modern-session-id": ["session.stray_id", "removed_feature"],
  "session-never-renewed": ["session.expired:not_found", "dead_after_an_expired_session"],
  "listens-after-refusal": ["sse.healthy", "spare_stream"],
  "first-event-is-handshake": ["stream.interleaved:log", "fails_on_a_message_before_a_response"],
  "keeps-closed-transport": ["stdio.exit:after_answer", "dead_after_a_server_process_that_exited"],
  "chunk-is-message": ["stdio.framing:split_writes", "fails_on_a_message_that_comes_in_many_reads"],
  "adds-trailing-slash": ["baseline", "added_slash"],
  "vague-connect-error": ["auth.token_lifecycle", "drops_status"],
  "accepts-only-streams": ["baseline", "incomplete_accept"],
  "invalid-auth-probe": ["baseline", "not_json_rpc"],
  "no-client-credentials": NO_SIGN_IN,
  "token-error-with-200": ["oauth.sign_in_error:token_200", "drops_oauth_error"],
  "authorizes-at-server": NO_SIGN_IN,
  "keeps-revoked-tokens": [
    "oauth.refresh_refused:invalid_grant",
    "dead_after_a_refresh_that_is_refused",
  ],

  "invented-version": ["baseline", "invented_version"],
  "initialized-with-id": ["baseline", "notification_with_id"],
  "skips-initialized": ["baseline", "never_initialized"],
  "skips-initialize": ["baseline", "no_initialize"],
  "own-version-header": ["version.renegotiate:older", "wrong_version_header"],
  "omits-version-header": ["baseline", "missing_version_header"],
  "requires-own-field": ["baseline", "fails_on_a_healthy_server"],
  "array-needs-items": ["catalog.awkward_tool:loose_types", ODD_TOOL],
  "fails-on-defs": ["catalog.awkward_tool:recursive_ref", ODD_TOOL],
  "five-tools": ["catalog.pagination:none", "drops_pages"],
  "ignores-list-changed": ["catalog.mutation", "stale_list"],
  "early-snapshot": ["timeout.slow_list", "keeps_failed_list"],
  "no-list-timeout": ["timeout.slow_list", "no_list_timeout"],
  "timeout-not-cancelled": ["timeout.late_response", "silent_hang_up"],
  "reset-ends-run": ["errors.connection_close", "dies"],
  "drops-arguments": ["arguments.every_type", "changes_tool_arguments"],
  "elicitation-without-handler": ["elicitation.approval", "declared_without_handler"],
  "drops-server-requests": ["ask.ping", "fails_on_a_ping"],
  "no-resource-parameter": ["oauth.healthy", "missing_resource"],
};
