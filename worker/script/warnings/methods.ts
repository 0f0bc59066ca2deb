import type { OAuthEndpoint } from "../../../core/oauth-endpoints.ts";
import { PROCESS_EVENTS } from "../../../core/stdio-orders.ts";

/** What a rule's `method` can be, each with the members of its params. */

const ROUND_TRIP = ["inputResponses", "requestState"];

/** What clients send, in any revision. Each may have `_meta` too. */
const MESSAGES = {
  initialize: ["protocolVersion", "capabilities", "clientInfo"],
  "server/discover": [],
  ping: [],
  "tools/list": ["cursor"],
  "tools/call": ["name", "arguments", "task", ...ROUND_TRIP],
  "resources/list": ["cursor"],
  "resources/templates/list": ["cursor"],
  "resources/read": ["uri", ...ROUND_TRIP],
  "resources/subscribe": ["uri"],
  "resources/unsubscribe": ["uri"],
  "prompts/list": ["cursor"],
  "prompts/get": ["name", "arguments", ...ROUND_TRIP],
  "completion/complete": ["ref", "argument", "context"],
  "logging/setLevel": ["level"],
  "subscriptions/listen": ["notifications"],
  "tasks/get": ["taskId"],
  "tasks/result": ["taskId"],
  "tasks/update": ["taskId", "inputResponses"],
  "tasks/cancel": ["taskId"],
  "tasks/list": ["cursor"],
  "notifications/initialized": [],
  "notifications/cancelled": ["requestId", "reason"],
  "notifications/progress": ["progressToken", "progress", "total", "message"],
  "notifications/roots/list_changed": [],
  "notifications/tasks/status": ["taskId", "status", "statusMessage"],
};

const OF_A_CLIENT = ["client_id", "redirect_uri", "scope", "resource"];

/** Null where any parameter may come. */
const OAUTH = {
  "oauth/resource_metadata": [],
  "oauth/server_metadata": [],
  "oauth/openid_metadata": [],
  "oauth/openid_appended_metadata": [],
  "oauth/register": null,
  "oauth/authorize": null,
  "oauth/token": [
    ...OF_A_CLIENT,
    ...["grant_type", "code", "code_verifier", "refresh_token", "client_secret"],
    ...["client_assertion", "client_assertion_type", "assertion"],
  ],
} satisfies Record<OAuthEndpoint, string[] | null>;

const ANY = [...new Set(Object.values(MESSAGES).flat())];

const GROUPS = {
  "*": ANY,
  request: ANY,
  notification: ANY,
  open: MESSAGES.initialize,
  listen: MESSAGES["subscriptions/listen"],
  resume: [],
};

export const PARAMS_BY_METHOD = new Map<string, string[] | null>([
  ...Object.entries({ ...MESSAGES, ...GROUPS }).map(([method, members]): [string, string[]] => [
    method,
    [...members, "_meta"],
  ]),
  ...Object.entries(OAUTH),
  ...PROCESS_EVENTS.map((event): [string, string[]] => [event, []]),
]);

/** The methods that one era lacks. */
export const ONLY_IN = new Map([
  ["initialize", "legacy"],
  ["notifications/initialized", "legacy"],
  ["resume", "legacy"],
  ["server/discover", "modern"],
  ["subscriptions/listen", "modern"],
]);

/** Those that only a server sends, and that a rule therefore never sees. */
export const OF_A_SERVER =
  /^(sampling|elicitation|roots)\/|^notifications\/(message$|(tools|prompts|resources|elicitation|subscriptions)\/)/;
