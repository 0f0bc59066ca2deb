/** The file of the careful client that fixes each cause. */
const REPAIRS: Record<string, string[]> = {
  "no-answer.ts": ["waits_after_failure"],
  "reissue.ts": ["does_not_reissue"],
  "unique-tools.ts": ["offers_tool_twice"],
  "line-ends.ts": ["fails_on_valid_server_sent_events"],
  "empty-result.ts": ["takes_invalid"],
  "invalid-tools.ts": ["loses_tools_to_one_odd_tool", "loses_tools_to_deep_nesting"],
  "null-cursor.ts": ["loses_tools_to_a_nextcursor_of_null"],
  "big-numbers.ts": ["rounds_integers"],
  "tasks.ts": ["abandons_task", "polls_dead_task", "early_poll"],
  "listening.ts": [
    "loses_tools_to_a_silent_listening_stream",
    "loses_tools_to_a_listening_stream_that_is_refused",
    "waits_for_listening_stream",
    "reconnects_at_once",
    "never_slows_down",
    "lists_at_once",
  ],
  "expired-session.ts": ["dead_after_an_expired_session"],
  "lost-connection.ts": [
    "dead_after_a_server_process_that_exited",
    "dead_after_an_http_sse_stream_that_ended",
    "waits_for_dead_stream",
  ],
  "slow-person.ts": ["times_out_on_a_person"],
  "end-session.ts": ["leaves_session"],
  "retry-after.ts": ["ignores_retry_after"],
  "require-pkce.ts": ["trusts_metadata_that_does_not_offer_pkce"],
  "check-state.ts": ["trusts_a_callback_with_another_state"],
  "one-refresh.ts": ["spent_refresh_token"],
};

export function repairOf(cause: string): string | undefined {
  const [file] = Object.entries(REPAIRS).find(([, causes]) => causes.includes(cause)) ?? [];
  return file && `clients/careful/${file}`;
}
