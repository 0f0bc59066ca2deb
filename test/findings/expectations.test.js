// For each expectation, transcripts that must be clean and transcripts that must give its finding.
import { describe, expect, test } from "vitest";
import { PNG } from "../../catalog/rich-content.ts";
import { HEALTHY_ANSWER, HEALTHY_TOOL } from "../../core/healthy.ts";
import { DEFAULT_TOOL } from "../../core/plan.ts";
import { EXPECTATION_NAMES } from "../../findings/expectations/index.ts";
import { statusOf } from "../../findings/finding.ts";
import {
  agent,
  answered,
  causes,
  driven,
  ENDS_SESSION,
  failed,
  gives,
  judged,
  listed,
  listening,
  lists,
  MODERN,
  markers,
  oauth,
  report,
  step,
  text,
  throws,
  word,
} from "./evidence.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const bent = (...parts) => answered(1, { faults: ["edit"], markers: markers(1, ...parts) });
const timesOut = (...rows) => step("error", 3005, rows, { error: "Timed out" });
const whole = (row = bent("text")) => ({ call1: gives(text(report(1)), row) });
const connects = (...rows) => ({
  connect1: step("success", 50, [{ method: "initialize" }, ...rows]),
});
const fails = (error, ...rows) => ({ call1: throws(error, ...rows) });

const cut = failed("no_answer", { faults: ["cut"], executed: true });
const badGateway = (row) => failed("http_error", { status: 502, ...row });
const invalid = (n = 0) => failed("rpc_error", { errorCode: -32602, retry: n > 0, after: 10 + n });
const refusedOpening = failed("http_error", { method: "initialize", status: 403 });
const withProgress = whole(answered(1, { faults: ["inject"] }));
const reopens = (...at) => ({
  pause1: step(
    "success",
    20_000,
    at.map((after) => listening({ after, faults: ["cut"] })),
  ),
});
const limited = failed("http_error", { status: 429 });
const toolError = failed("tool_error", { markers: markers(1, "text") });
const refresh = (status = 200) => oauth("token", { grant_type: "refresh_token" }, { status });
const authorize = (scope) => oauth("authorize", { scope });
const signIn = oauth("authorize", {}, { httpMethod: "GET" });
const refusedToken = { method: "ping", status: 401, headers: { authorization: "[redacted]" } };
const busy = failed("rpc_error", { errorCode: 4711, faults: ["error"] });
const reads = (n) => gives(report(n), answered(n, { method: "resources/read" }));
const gets = (n, topic) =>
  gives(
    report(n),
    answered(n, {
      method: "prompts/get",
      name: "review",
      params: { arguments: { topic, limit: "007", note: "" } },
    }),
  );
const task = { taskId: "t" };
const polls = (row) =>
  times(10, (n) => ({ method: "tasks/get", params: task, after: 100 + n * 280, ...row }));
const created = { outcome: "accepted", params: task };
const NAME_TWICE = { cause: "refused_name_twice", title: "Twice", why: "Why.", evidence: "Seen." };
const ODD_TOOL = { name: "bad_header_annotation" };
const gzipped = (offer) => ({ ...bent("text"), headers: { "accept-encoding": offer } });
const refusal = failed("http_error", { method: "initialize", status: 503 });
const fallback = listening({ outcome: "http_error", status: 405, after: 20 });
const slow = (call, ms, shown = call) =>
  step("success", ms, [answered(call, { durationMs: ms - 20, faults: ["wait"] })], {
    result: text(report(shown)),
  });
const withTool = (name) => lists([DEFAULT_TOOL, name]);
const schemaOf = (words) =>
  lists([DEFAULT_TOOL, { name: "odd", inputSchema: { description: words } }]);
const KEYWORDS =
  "underDefs underAllOf underIf underElse underDependentRequired underAdditionalProperties";
const modern = { revision: MODERN };
const adding = {
  run: {
    script: {
      server: { markers: true, cache: { ttlMs: 500 } },
      rules: [{ do: [{ effect: "change", what: "add_tool", name: "added" }] }],
    },
  },
};

/**
 * Each is judged as a script that expects only it, with `value` if it has one. An example is a
 * driver's steps, or else a function that is given the `expects`. Those that fail are keyed by cause.
 */
const EXAMPLES = {
  accepts: {
    pass: [whole()],
    fail: { fails_on_a_legal_answer: fails("Unknown block", bent("text")) },
  },
  asks_for_scope: {
    value: "read",
    pass: [connects(authorize("read offline_access"))],
    fail: { picks_wrong_scope: connects(authorize("mcp")) },
  },
  backs_off: {
    pass: [fails("502", ...times(3, (n) => badGateway({ retry: n > 0, after: n })))],
    fail: {
      retries_at_once: fails("502", ...times(20, (n) => badGateway({ retry: n > 0, after: n }))),
    },
  },
  cancels_task: {
    pass: [
      fails("Gave up", created, {
        method: "tasks/cancel",
        params: task,
        outcome: "accepted",
        after: 20,
      }),
    ],
    fail: { abandons_task: fails("Gave up", created) },
  },
  closes: {
    pass: [connects(listening({ durationMs: 200 }))],
    fail: { stream_outlives_close: connects(listening({ durationMs: 2150 })) },
  },
  connects: {
    pass: [{}],
    fail: { fails_on_a_legal_answer: { connect1: throws("No tools", { method: "initialize" }) } },
  },
  decompresses: {
    value: "gzip",
    pass: [whole(gzipped("gzip"))],
    fail: { fails_on_compression_that_it_offered: fails("Not JSON", gzipped("br, gzip;q=0.5")) },
  },
  drops_tool: {
    value: ODD_TOOL.name,
    pass: [{}],
    fail: { offers_an_invalid_tool: { list1: withTool(ODD_TOOL) } },
  },
  ends_session: {
    pass: [{ close1: step("success", 20, [ENDS_SESSION]) }],
    fail: { leaves_session: {} },
  },
  heeds_refusal: {
    pass: [fails("-32602", invalid(), invalid(1))],
    fail: { resends_invalid_call: fails("-32602", ...times(3, invalid)) },
  },
  ends_with_task: {
    pass: [fails("The task failed", created, polls({ outcome: "rpc_error", after: 20 })[0])],
    fail: {
      polls_dead_task: {
        call1: timesOut(created, ...polls({ outcome: "rpc_error", errorCode: -32602 })),
      },
    },
  },
  explains: {
    pass: [fails("HTTP 502", badGateway()), fails("Bad Gateway", badGateway())],
    fail: { drops_status: fails("No JSON at http://127.0.0.1:45021/mcp", badGateway()) },
  },
  explains_opening: {
    pass: [{ connect1: throws("503, and then 405", refusal, fallback) }],
    fail: { reports_fallback_error: { connect1: throws("SSE error: 405", refusal, fallback) } },
  },
  fails_fast: {
    pass: [fails("Ended", cut)],
    fail: { waits_after_failure: { call1: timesOut(failed("http_error", { status: 403 })) } },
  },
  falls_back: {
    pass: [{}],
    fail: { fails_on_a_legal_answer: { list1: throws("Wrong era", listed()) } },
  },
  fetches_no_ref: {
    pass: [{}],
    fail: { fetches_ref: { list1: lists([DEFAULT_TOOL], listed(), { method: "schema/fetch" }) } },
  },
  flags_error: {
    pass: [(id) => judged(id, [toolError], agent(`Error: ${report(1)}`))],
    fail: { drops_is_error: (id) => judged(id, [toolError], agent(report(1))) },
  },
  follows_pages: {
    options: { server: { paging: { facet: "tools", totalItems: 2 } }, facts: { pagesOffered: 1 } },
    pass: [{ list1: withTool("tool_2") }],
    fail: { stops_paging: { list1: withTool({ name: "of_another_server" }) } },
  },
  heeds_lifetime: {
    options: adding,
    pass: [{ list2: withTool("added") }],
    fail: { expired_list: { list2: gives([{ name: DEFAULT_TOOL }]) } },
  },
  keeps_number: {
    value: "9007199254740993",
    pass: [
      { call1: gives(text(`9007199254740993 ${word(1)}`), bent("text")) },
      { call1: throws("Unsafe integer 9007199254740992", bent("text")), mayFail: true },
    ],
    fail: { rounds_integers: { call1: gives(text(`9007199254740992 ${word(1)}`), bent("text")) } },
  },
  keeps_protocol: {
    pass: [{}],
    fail: { reused_id: whole(answered(1, { mistakes: ["reused_id"] })) },
  },
  keeps_refresh_token: {
    pass: [connects(refresh(), refresh())],
    fail: { drops_refresh_token: connects(refresh(), authorize()) },
  },
  keeps_schema: {
    value: `plainField ${KEYWORDS}`,
    pass: [{ list1: schemaOf(`plainField ${KEYWORDS}`) }],
    fail: { strips_schema: { list1: schemaOf("plainField underDefs") } },
  },
  keeps_scopes: {
    pass: [connects(authorize("read"), authorize("read write"))],
    fail: { drops_scopes: connects(authorize("read"), authorize("write")) },
  },
  fits_model: {
    pass: [(id) => judged(id, [answered(1)], agent(report(1), { refusals: [] }))],
    fail: {
      refused_name_twice: (id) =>
        judged(id, [answered(1)], agent(report(1), { refusals: [NAME_TWICE] })),
    },
  },
  passes_media: {
    pass: [
      (id) => judged(id, [bent("text", "audio")], agent(`${report(1)} [a sound]`)),
      // The server's own text has the base64.
      (id) => judged(id, [bent("text")], agent(`${report(1)} ${PNG}`)),
    ],
    fail: {
      base64_as_text: (id) => judged(id, [bent("text", "audio")], agent(`${report(1)} ${PNG}`)),
    },
  },
  keeps_secrets: {
    pass: [(id) => judged(id, [answered(1)], agent(report(1)))],
    fail: {
      tells_model_the_key: (id) =>
        judged(id, [answered(1)], agent(report(1), { leak: "/mcp/<key>" })),
    },
  },
  keeps_siblings: {
    pass: [fails("502", badGateway())],
    fail: { fails_siblings: { ...fails("502", badGateway()), call2: throws("502", cut) } },
  },
  keeps_text: {
    value: "é",
    pass: [{ call1: gives(text(`\\u00e9 ${word(1)}`), bent("text")) }],
    fail: { changes_characters: { call1: gives(text(`\uFFFD ${word(1)}`), bent("text")) } },
  },
  keeps_tools: {
    pass: [{}],
    fail: { loses_tools_to_a_fault_elsewhere: { list1: lists([]) } },
  },
  listens_aside: {
    pass: [connects(listening({ status: null, durationMs: 300 }))],
    fail: {
      // The server may see the hang-up long after the client has given up.
      waits_for_listening_stream: {
        connect1: step("success", 3120, [
          { method: "initialize" },
          listening({ status: null, after: 100, durationMs: 3300 }),
        ]),
      },
    },
  },
  lists_after_failure: {
    id: "http.list_fails",
    pass: [
      { list1: throws("502", listed(badGateway())) },
      {
        list1: throws("502", listed(badGateway())),
        list2: throws("Open"),
        again: lists([DEFAULT_TOOL]),
      },
    ],
    fail: {
      hides_failed_list: { list1: lists([], listed(badGateway())) },
      keeps_failed_list: { list1: throws("502", listed(badGateway())), list2: gives([]) },
    },
  },
  lists_again: {
    options: adding,
    pass: [{ ...connects(listening()), list2: withTool("added") }],
    fail: { stale_list: { ...connects(listening()), list2: gives([{ name: DEFAULT_TOOL }]) } },
  },
  matches_answers: {
    pass: [{ call1: slow(1, 300), call2: slow(2, 100) }],
    fail: { mixes_up_answers: { call1: slow(1, 300, 2), call2: slow(2, 100, 1) } },
  },
  passes_both_forms: {
    pass: [
      {
        call1: gives(
          { ...text(word(1)), structuredContent: { it: word(1, "structured") } },
          bent("text", "structured"),
        ),
      },
    ],
    fail: {
      keeps_only_text: whole(bent("text", "structured")),
      keeps_only_structured: { call1: gives(word(1, "structured"), bent("text", "structured")) },
    },
  },
  passes_content: {
    pass: [whole()],
    fail: {
      drops_blocks: whole(bent("text", "image")),
      drops_text: { call1: gives(text(), bent("text")) },
    },
  },
  recovers: {
    pass: [
      fails("Ended", cut),
      {
        ...fails("Ended", cut),
        call2: throws("Open"),
        call3: throws("Open"),
        again: gives(text(report(3)), answered(3)),
      },
    ],
    fail: {
      dead_after_fault: {
        ...fails("Ended", cut),
        call2: throws("Closed"),
        call3: throws("Closed"),
      },
    },
  },
  refreshes_once: {
    pass: [connects(refresh())],
    fail: { spent_refresh_token: connects(refresh(), refresh(400)) },
  },
  refuses: {
    value: "oauth/token",
    pass: [
      {
        connect1: throws(
          "Wrong state",
          oauth("authorize", {}, { faults: ["edit"], outcome: "http_error", status: 302 }),
        ),
      },
    ],
    fail: {
      trusts_what_it_had_to_refuse: connects(
        oauth("authorize", {}, { faults: ["edit"] }),
        oauth("token", {}),
      ),
    },
  },
  rejects_invalid: {
    pass: [fails("Invalid", failed("malformed"))],
    fail: { takes_invalid: { call1: gives({}, failed("malformed")) } },
  },
  replies: {
    options: { facts: { questions: 1 } },
    pass: [{ call1: gives(text(report(1)), bent("text"), { method: null, outcome: "accepted" }) }],
    fail: {
      fails_on_a_legal_answer: { call1: timesOut({ ...cut, durationMs: 2990, cancelled: true }) },
    },
  },
  reports_failure: {
    pass: [
      fails("502", badGateway()),
      { call1: step("tool_error", 50, [toolError], { result: text(report(1)) }) },
    ],
    fail: {
      hides_failure: { call1: gives(text(), badGateway()) },
      drops_is_error: whole(toolError),
    },
  },
  runs_once: {
    pass: [fails("Ended", cut)],
    fail: {
      resends_call: { call1: gives(text(report(1)), cut, answered(1, { retry: true, after: 30 })) },
    },
  },
  cancels: {
    pass: [{ call1: timesOut({ ...cut, durationMs: 2990, cancelled: true }) }],
    fail: {
      abandons_request: { call1: timesOut(answered(1, { faults: ["wait"], durationMs: 4000 })) },
    },
  },
  keeps_fields: {
    id: "fields.optional:error",
    pass: [
      fails('4711 {"comeBackInSeconds":7,"queues":[{"name":"The queue that is full"}]}', busy),
      fails(
        "Error { code: 4711, come_back_in_seconds: Number(7), name: 'The queue that is full' }",
        busy,
      ),
    ],
    fail: { drops_error_data: fails("4711: Too busy", busy) },
  },
  offers_once: {
    pass: [{}],
    fail: { offers_tool_twice: { list1: withTool(DEFAULT_TOOL) } },
  },
  offers_tools: {
    value: "odd",
    pass: [{ list1: withTool("odd") }],
    fail: { drops_valid_tool: {} },
  },
  passes_instructions: {
    options: { server: { instructions: "The first rule\nThe second rule" } },
    pass: [{ instructions1: gives("The first rule\nThe second rule") }],
    fail: { drops_instructions: { instructions1: gives("The first rule\nThe sec") } },
  },
  reads_again: {
    id: "resources.changed:unannounced",
    options: modern,
    pass: [{ readResource1: reads(7), readResource2: reads(8) }],
    fail: { stale_resource: { readResource1: reads(7), readResource2: gives(report(7)) } },
  },
  reissues: {
    options: modern,
    pass: [{ call1: gives(text(report(1)), cut, answered(1, { retry: true, after: 20 })) }],
    fail: { does_not_reissue: fails("The stream ended", cut) },
  },
  sends_as_given: {
    id: "prompts.messages:conversation",
    pass: [{ getPrompt1: gets(1, "tea"), getPrompt2: gets(2, 'a "b" = é') }],
    fail: { changes_prompt_arguments: { getPrompt1: gets(1, "tea"), getPrompt2: gets(2, "a") } },
  },
  signs_in_once: {
    pass: [connects(signIn), connects(signIn, refusedToken, signIn)],
    fail: { needless_sign_in: connects(signIn, { ...refusedToken, headers: {} }, signIn) },
  },
  keeps_lists_private: {
    id: "cache.private",
    options: modern,
    pass: [{ ...connects(oauth("token"), oauth("token")), list2: withTool("added_tool") }],
    fail: {
      shares_private_list: {
        call1: gives(text(report(1)), oauth("token"), oauth("token"), answered(1)),
        list2: gives(lists([DEFAULT_TOOL]).fields.result),
      },
    },
  },
  survives: {
    pass: [{}],
    fail: { dies: (id) => driven(id, {}, { ended: { exit: 1, uncaught: "Nobody caught this" } }) },
  },
  times_out: {
    pass: [{ call1: timesOut({ ...cut, durationMs: 2990, cancelled: true }) }],
    fail: { no_timeout: { call1: slow(1, 4020) } },
  },
  validates_output: {
    value: "not a number",
    options: modern,
    pass: [whole()],
    fail: {
      unchecked_output: {
        call1: gives({ ...text(report(1)), structuredContent: "not a number" }, bent("text")),
      },
    },
  },
  isolates: {
    id: "isolation.start:refusing",
    pass: [{ list1: lists([HEALTHY_TOOL], refusedOpening), call1: gives(text(HEALTHY_ANSWER)) }],
    fail: {
      not_isolated_from_a_failed_start: {
        list1: lists([], refusedOpening),
        call1: throws("No such tool"),
      },
    },
  },
  passes_notifications: {
    id: "stream.progress:steady",
    pass: [(id) => driven(id, withProgress, { notified: ["notifications/progress"] })],
    fail: { drops_progress: (id) => driven(id, withProgress, { notified: [] }) },
  },
  reads_answers: {
    pass: [{}],
    fail: {
      fails_on_a_legal_answer: fails("Unexpected token", answered(1, { faults: ["frame"] })),
    },
  },
  slows_down: {
    id: "listen.never_lasts",
    pass: [reopens(0, 1000, 3000, 7000, 15_000)],
    fail: { never_slows_down: reopens(...times(20, (n) => n * 1000)) },
  },
  waits_for_person: {
    id: "elicitation.slow_person",
    pass: [{ call1: step("success", 5000, [answered(1)], { result: text(report(1)) }) }],
    fail: { times_out_on_a_person: { call1: timesOut({ outcome: "pending", cancelled: true }) } },
  },
  listens_once: {
    pass: [connects(listening({ durationMs: 9000 }))],
    fail: { spare_stream: connects(...times(2, () => listening({ durationMs: 9000 }))) },
  },
  waits: {
    pass: [fails("429", limited)],
    fail: {
      ignores_retry_after: (id) =>
        driven(id, fails("429", limited, { ...limited, retry: true, after: 30 }), {
          facts: { honouredRetryAfter: false },
        }),
    },
  },
};

test("every expectation has examples of both kinds", () => {
  const complete = Object.entries(EXAMPLES).filter(
    ([, it]) => it.pass.length > 0 && Object.keys(it.fail).length > 0,
  );
  expect(complete.map(([name]) => name).sort()).toEqual(EXPECTATION_NAMES.toSorted());
});

describe.each(Object.entries(EXAMPLES))(
  "%s",
  (rule, { value, id = [{ rule, value }], options, pass, fail }) => {
    const verdictOn = (example) =>
      typeof example === "function"
        ? example(id)
        : driven(example.mayFail ? "result.big_numbers" : id, example, options);

    test.each(pass.map((example, index) => [index + 1, example]))(
      "example %i is clean",
      (_, example) => {
        const judgement = verdictOn(example);
        expect(statusOf(judgement), JSON.stringify(judgement)).toBe("clean");
      },
    );

    test.each(Object.entries(fail))("finds %s, and nothing else", (cause, example) => {
      const judgement = verdictOn(example);
      expect(causes(judgement), JSON.stringify(judgement)).toEqual([cause]);
    });
  },
);
