import { TASKS_EXTENSION } from "./clauses.ts";
import type { Revision } from "./revisions.ts";

/** A rule of the specification that a request can be seen to break. */
export interface Mistake {
  /** What the client did, as it reads after "The client". */
  title: string;
  remedy: string;
  /** `advice` where the specification has the rule, but no MUST or SHOULD for it. */
  basis: "must" | "should" | "advice";
  /** A path under the specification of each era that has the rule. */
  clause: { modern?: string; legacy?: string };
  /** An innocent reading that the server cannot rule out. Such a mistake is never a finding. */
  excuse?: string;
}

const HTTP = "basic/transports/streamable-http";
const both = (path: string) => ({ modern: path, legacy: path });
const SENDING = {
  modern: `${HTTP}#sending-messages`,
  legacy: "basic/transports#sending-messages-to-the-server",
};
const INITIALIZING = { legacy: "basic/lifecycle#initialization" };
const SESSIONS = { legacy: "basic/transports#session-management" };
const VERSION_HEADER = { legacy: "basic/transports#protocol-version-header" };
const CANCELLING = { legacy: "basic/utilities/cancellation#behavior-requirements" };
const PROGRESS = {
  modern: "basic/patterns/progress#progress-flow",
  legacy: "basic/utilities/progress#progress-flow",
};
const ROUND_TRIPS = { modern: "basic/patterns/mrtr#client-requirements-basic-workflow" };
const PAGES = both("server/utilities/pagination#implementation-guidelines");
const RESOURCE = both("basic/authorization#resource-parameter-implementation");
const TOKENS = both("basic/authorization#token-requirements");
const security = (anchor: string) => ({
  modern: `basic/authorization/security-considerations#${anchor}`,
  legacy: `basic/authorization#${anchor}`,
});

const must = (title: string, remedy: string, clause: Mistake["clause"]): Mistake => ({
  title,
  remedy,
  basis: "must",
  clause,
});
const should: typeof must = (...rule) => ({ ...must(...rule), basis: "should" });
const advice: typeof must = (...rule) => ({ ...must(...rule), basis: "advice" });

export const MISTAKES = {
  incomplete_accept: must(
    "sent an Accept header that lacks a content type",
    "List application/json and text/event-stream on a POST, and text/event-stream on a GET.",
    SENDING,
  ),
  added_slash: advice(
    "added a slash to the end of the server's URL",
    "Use the URL as it was given. Many servers answer the other spelling with 404.",
    SENDING,
  ),
  not_json_rpc: must(
    "sent a body that is not a JSON-RPC message",
    'Send one object with "jsonrpc": "2.0", and give a request a string or integer id.',
    both("basic#requests"),
  ),
  batch: must("sent a batch", "Send each message in a POST of its own.", SENDING),
  notification_with_id: must(
    "put an id on a notification",
    "Leave the id out.",
    both("basic#notifications"),
  ),
  reused_id: must(
    "used a request id twice in a session",
    "Give every request a new id, a resent one too.",
    { legacy: "basic#requests" },
  ),
  stray_response: must(
    "posted a response to no request",
    "Answer a request with its own id, and never answer a notification.",
    { legacy: "basic#responses" },
  ),
  posted_response: must(
    "sent a JSON-RPC response, which its revision does not have",
    "Give answers in the inputResponses of the request that is sent again. Do not reply to a message that cannot be read.",
    { modern: SENDING.modern },
  ),
  missing_version_header: must(
    "left out the MCP-Protocol-Version header",
    "Send it on every request after initialize, GET and DELETE included.",
    VERSION_HEADER,
  ),
  wrong_version_header: should(
    "sent a protocol version other than the negotiated one",
    "Put the protocolVersion of the initialize result in MCP-Protocol-Version.",
    VERSION_HEADER,
  ),
  header_mismatch: must(
    "left out a header that mirrors the body, or sent one that differs from it",
    "Send MCP-Protocol-Version, Mcp-Method, Mcp-Name and each Mcp-Param header as the body has them.",
    { modern: `${HTTP}#request-metadata` },
  ),
  missing_meta: must(
    "left its version or capabilities out of _meta",
    "Put protocolVersion and clientCapabilities in the _meta of every request.",
    { modern: "basic#meta" },
  ),
  missing_client_info: {
    ...should("left its name out of _meta", "Put clientInfo in the _meta of every request.", {
      modern: "basic#meta",
    }),
    excuse: "It may have been configured to.",
  },
  bad_meta_key: must(
    "sent a _meta key, an extension id or a traceparent of the wrong form",
    'Use a name such as "com.example/my-key", and a W3C traceparent.',
    both("basic#meta"),
  ),
  no_initialize: must(
    "sent a request without initializing",
    "Begin with initialize, giving the version, the capabilities and the client's name.",
    INITIALIZING,
  ),
  invented_version: advice(
    "asked for a protocol version that is not a date",
    'Give a revision of MCP, such as "2025-11-25", and not the version of the client.',
    { legacy: "basic/lifecycle#version-negotiation" },
  ),
  declared_without_handler: advice(
    "declared a capability, and answered its request with -32601",
    "Declare elicitation, roots and sampling only when they have a handler.",
    { legacy: "basic/lifecycle#capability-negotiation" },
  ),
  early_request: should(
    "sent a request before initialize was answered",
    "Wait for the result of initialize. Only ping may come before it.",
    INITIALIZING,
  ),
  never_initialized: must(
    "did not finish a handshake with notifications/initialized",
    "Send it when the result of initialize has come.",
    INITIALIZING,
  ),
  unoffered_capability: must(
    "used a capability that the server did not offer",
    "Look at the server's capabilities before subscribing, completing or asking for a task.",
    { legacy: "basic/lifecycle#operation" },
  ),
  removed_feature: advice(
    "used a feature that its revision has removed",
    "Send no session id, Last-Event-ID, GET, ping or logging/setLevel under 2026-07-28.",
    { modern: "changelog#major-changes" },
  ),
  missing_session_id: must(
    "left out its session id",
    "Send the Mcp-Session-Id that initialize gave with every later request. If you drop it after a 404, initialize again first.",
    SESSIONS,
  ),
  stale_session_id: must(
    "initialized again with a session id that had got 404",
    "After a 404, drop the session id, and then send initialize.",
    SESSIONS,
  ),
  silent_hang_up: should(
    "closed a request's connection without sending a cancellation",
    "Send notifications/cancelled: before 2026-07-28, a closed connection does not stop the work.",
    { legacy: SENDING.legacy },
  ),
  cancelled_initialize: must(
    "cancelled initialize",
    "Close the connection instead, and send no cancellation for it.",
    CANCELLING,
  ),
  cancelled_unknown_id: must(
    "cancelled a request that it never sent",
    "Put the request's own id, with its own type, in requestId.",
    CANCELLING,
  ),
  early_resume: must(
    "resumed a stream sooner than its retry field asked",
    "Wait that many milliseconds before reconnecting.",
    { legacy: SENDING.legacy },
  ),
  bad_progress_token: must(
    "sent a progress token of the wrong type, or one that an open request has",
    "Give each request a string or integer token of its own.",
    PROGRESS,
  ),
  wrong_state: must(
    "did not echo requestState as it was given",
    "Send it back unchanged, with the same request only, and send none if there was none.",
    ROUND_TRIPS,
  ),
  same_id_on_next_leg: must(
    "continued a round trip under the same id",
    "Give the request a new id each time that it is sent.",
    ROUND_TRIPS,
  ),
  unanswered_input: must(
    "continued a round trip without answering its questions",
    "Put an answer under each key of inputRequests in inputResponses.",
    ROUND_TRIPS,
  ),
  invalid_form_answer: should(
    "sent an answer that does not fit the form's schema",
    "Check the answer against requestedSchema before sending it.",
    both("client/elicitation#form-mode-security"),
  ),
  unfilled_default: {
    ...should(
      "left out a field of a form that has a default",
      "Fill each field with its default before the person sees the form.",
      both("client/elicitation#requested-schema"),
    ),
    excuse: "The person may have cleared the field.",
  },
  opened_without_consent: {
    ...must(
      "fetched the URL of an elicitation that was then refused",
      "Show the URL, and neither fetch nor open it before the person agrees.",
      both("client/elicitation#safe-url-handling"),
    ),
    excuse: "The person may have opened it by hand.",
  },
  bad_root: must(
    "gave a root that is not a file URI",
    "Give each root as a file:// URI.",
    both("client/roots#root"),
  ),
  bad_sample: must(
    "gave a sample with no role, content or model",
    "Give all three in the result of sampling/createMessage.",
    both("client/sampling#messages"),
  ),
  invented_cursor: must(
    "sent a cursor that it was not given",
    "Treat nextCursor as opaque, send it back unchanged, and keep none across sessions.",
    PAGES,
  ),
  early_poll: should(
    "polled a task much sooner than it was asked to",
    "Wait for the interval in the latest answer, which may change, before each poll.",
    { modern: `${TASKS_EXTENSION}#task-polling`, legacy: "basic/utilities/tasks#getting-tasks" },
  ),
  cancelled_task_by_notice: must(
    "sent notifications/cancelled for a call that had become a task",
    "Send tasks/cancel with the task's id.",
    { modern: `${TASKS_EXTENSION}#task-cancellation`, legacy: CANCELLING.legacy },
  ),
  no_pkce: must(
    "asked for authorization without PKCE by S256",
    "Send a code_challenge, with code_challenge_method=S256.",
    security("authorization-code-protection"),
  ),
  missing_resource: must(
    "left the resource parameter out of an OAuth request",
    "Send the server's URL as resource when authorizing, redeeming and refreshing.",
    RESOURCE,
  ),
  wrong_resource: must(
    "named another resource than the server in an OAuth request",
    "Send the resource that the protected resource metadata gives.",
    RESOURCE,
  ),
  missing_state: should(
    "asked for authorization without a state",
    "Send a random state, and check it in the callback.",
    security("open-redirection"),
  ),
  bad_redirect_uri: must(
    "used a redirect URI that is not registered, or neither localhost nor HTTPS",
    "Register a localhost or HTTPS URI, and send that one.",
    security("communication-security"),
  ),
  missing_application_type: must(
    "registered without an application_type",
    'Send "native" for a program on the person\'s machine, and "web" for a site.',
    {
      modern:
        "basic/authorization/client-registration#application-type-and-redirect-uri-constraints",
    },
  ),
  unregistered_grant: should(
    "refreshed a token without having registered that grant",
    "List refresh_token in grant_types when registering.",
    { modern: "basic/authorization#refresh-tokens" },
  ),
  wrong_client_authentication: advice(
    "authenticated to the token endpoint in another way than it registered",
    "Use the token_endpoint_auth_method of the registration's answer.",
    both("https://www.rfc-editor.org/rfc/rfc7591#section-2"),
  ),
  unlisted_offline_access: advice(
    "asked for offline_access, which the authorization server does not list",
    "Add that scope only if the server's scopes_supported has it.",
    { modern: "basic/authorization#refresh-tokens" },
  ),
  other_issuers_client: must(
    "used its registration with one issuer at another",
    "Keep each client id under its issuer, and register again when the resource names a new one.",
    { modern: "basic/authorization/client-registration#authorization-server-binding" },
  ),
  missing_token: must(
    "left its access token out of a request in its session",
    "Send the Authorization header with every request, GET and DELETE included.",
    TOKENS,
  ),
  token_in_query: must(
    "put an access token in the URL's query",
    "Send it in the Authorization header only.",
    TOKENS,
  ),
  foreign_token: must(
    "sent a token that this server's issuer did not issue",
    "Keep tokens apart by issuer, and send a server only its own.",
    both("basic/authorization#token-handling"),
  ),
} satisfies Record<string, Mistake>;

export type MistakeCode = keyof typeof MISTAKES;

const BY_CODE = new Map<string, Mistake>(Object.entries(MISTAKES));

/** Undefined for a code of a newer server than this program. */
export const mistakeOf = (code: string) => BY_CODE.get(code);

const NEWEST = { modern: "2026-07-28", legacy: "2025-11-25" } satisfies Record<string, Revision>;

/** The URL of a mistake's clause, in the newest revision of the request's era that has it. */
export function mistakeSpec(code: string, revision: string | null): string {
  const { modern, legacy } = mistakeOf(code)?.clause ?? {};
  const isModern =
    legacy === undefined || (modern !== undefined && (revision ?? "") >= NEWEST.modern);
  const base = `https://modelcontextprotocol.io/specification/${NEWEST[isModern ? "modern" : "legacy"]}/`;
  return new URL((isModern ? modern : legacy) ?? "", base).href;
}
