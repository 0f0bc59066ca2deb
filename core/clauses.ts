import { type Era, eraOf, MODERN_REVISION, type Revision } from "./revisions.ts";

/** One value for all revisions, or one for each era with exceptions by revision. */
export type ByRevision<T extends string> = T | (Record<Era, T> & Partial<Record<Revision, T>>);

export function inRevision<T extends string>(value: ByRevision<T>, revision: Revision): T {
  if (typeof value === "string") return value;
  return value[revision] ?? value[eraOf(revision)];
}

/** A clause is a path under the specification of each revision, or a whole URL. */
export function clauseUrl(clause: ByRevision<string>, revision: Revision): string {
  const path = inRevision(clause, revision);
  if (path.startsWith("https://")) return path;
  return `https://modelcontextprotocol.io/specification/${revision}/${path}`;
}

const HTTP = "basic/transports/streamable-http";

const STDIO = "basic/transports/stdio";

export const TASKS_EXTENSION =
  "https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md";

const tasks = (modern: string, legacy: string) => ({
  modern: `${TASKS_EXTENSION}#${modern}`,
  legacy: `basic/utilities/tasks#${legacy}`,
});

/** A clause's URL, or where that is of Streamable HTTP, the same revision's page on stdio. */
export const onStdio = (url: string): string =>
  url
    .replace(new RegExp(`${HTTP}.*`), STDIO)
    .replace(/(2025-\d\d-\d\d\/basic\/transports)#.*/, "$1#stdio");

/** Where each revision of the specification speaks of a subject. */
export const clauses = {
  responses: "basic#responses",
  sending: {
    modern: `${HTTP}#sending-messages`,
    legacy: "basic/transports#sending-messages-to-the-server",
  },
  streams: {
    modern: `${HTTP}#receiving-messages`,
    legacy: "basic/transports#sending-messages-to-the-server",
  },
  encoding: { modern: "basic/transports#messages", legacy: "basic/transports" },
  listening: {
    modern: "basic/patterns/subscriptions#cancellation",
    legacy: "basic/transports#listening-for-messages-from-the-server",
  },
  sessions: "basic/transports#session-management",
  resuming: "basic/transports#resumability-and-redelivery",
  timeouts: { modern: "basic/patterns/cancellation#timeouts", legacy: "basic/lifecycle#timeouts" },
  cancellation: {
    modern: `${HTTP}#cancellation`,
    legacy: "basic/utilities/cancellation#behavior-requirements",
  },
  progress: {
    modern: "basic/patterns/progress#progress-flow",
    legacy: "basic/utilities/progress#progress-flow",
  },
  notifications: {
    modern: "basic#notifications",
    legacy: "server/utilities/logging#log-message-notifications",
  },
  versions: {
    modern: "basic/versioning#protocol-version-negotiation",
    legacy: "basic/lifecycle#version-negotiation",
  },
  eras: {
    modern: `${HTTP}#backward-compatibility`,
    legacy: "basic/transports#protocol-version-header",
    "2025-03-26": "basic/lifecycle#version-negotiation",
  },
  calling: "server/tools#calling-tools",
  toolErrors: "server/tools#error-handling",
  toolResult: "server/tools#tool-result",
  outputSchema: {
    modern: "server/tools#output-schema",
    legacy: "server/tools#output-schema",
    "2025-03-26": "server/tools#tool-result",
  },
  tool: "server/tools#tool",
  toolNames: {
    modern: "server/tools#tool-names",
    legacy: "server/tools#tool",
    "2025-11-25": "server/tools#tool-names",
  },
  paramHeaders: { modern: "server/tools#x-mcp-header", legacy: "server/tools#tool" },
  listChanged: "server/tools#list-changed-notification",
  capabilities: {
    modern: "server/resources#capabilities",
    legacy: "basic/lifecycle#capability-negotiation",
  },
  pagination: "server/utilities/pagination#implementation-guidelines",
  resultType: "basic#resulttype",
  roundTrips: "basic/patterns/mrtr#basic-workflow",
  elicitation: {
    modern: "client/elicitation#response-actions",
    legacy: "client/elicitation#response-actions",
    "2025-03-26": "basic/lifecycle#capability-negotiation",
  },
  urlElicitation: {
    modern: "client/elicitation#url-mode-elicitation-requests",
    legacy: "basic/lifecycle#capability-negotiation",
    "2025-11-25": "client/elicitation#url-mode-elicitation-requests",
  },
  ping: "basic/utilities/ping#behavior-requirements",
  roots: "client/roots#listing-roots",
  sampling: "client/sampling#creating-messages",
  rotation: {
    modern: "basic/authorization/security-considerations#token-theft",
    legacy: "basic/authorization#token-theft",
  },
  pkce: {
    modern: "basic/authorization/security-considerations#authorization-code-protection",
    legacy: "basic/authorization#authorization-code-protection",
  },
  stepUp: {
    modern: "basic/authorization#scope-challenge-handling",
    legacy: "basic/authorization#scope-challenge-handling",
    "2025-06-18": "basic/authorization#error-handling",
  },
  issuer: {
    modern: "basic/authorization#authorization-response-validation",
    legacy: "https://www.rfc-editor.org/rfc/rfc9207#section-2.4",
  },
  resourceMetadata: {
    modern:
      "basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements",
    legacy: "basic/authorization#protected-resource-metadata-discovery-requirements",
    "2025-06-18": "basic/authorization#authorization-server-location",
    "2025-03-26": "basic/authorization#token-handling",
  },
  state: {
    modern: "basic/authorization/security-considerations#open-redirection",
    legacy: "basic/authorization#open-redirection",
  },
  shutdown: {
    modern: "basic/patterns/subscriptions#cancellation",
    legacy: "basic/lifecycle#shutdown",
  },
  stdio: { modern: STDIO, legacy: "basic/transports#stdio" },
  stopping: { modern: `${STDIO}#shutdown`, legacy: "basic/lifecycle#stdio" },
  restart: { modern: `${STDIO}#unexpected-termination`, legacy: "basic/lifecycle#stdio" },
  // A client that has fallen back speaks a legacy revision, but probed by the modern one's rules.
  probing: `https://modelcontextprotocol.io/specification/${MODERN_REVISION}/${STDIO}#backward-compatibility`,
  oldTransport:
    "https://modelcontextprotocol.io/specification/2024-11-05/basic/transports#http-with-sse",
  retryAfter: "https://www.rfc-editor.org/rfc/rfc9110#section-10.2.3",
  metadataDocuments: {
    modern: "basic/authorization/client-registration#client-id-metadata-documents",
    legacy: "basic/authorization#client-id-metadata-documents",
  },
  tokens: "basic/authorization#token-handling",
  scopes: {
    modern: "basic/authorization#scope-selection-strategy",
    legacy: "basic/authorization#scope-selection-strategy",
    "2025-06-18": "https://www.rfc-editor.org/rfc/rfc6750#section-3",
  },
  serverMetadata: {
    modern:
      "basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery",
    legacy: "basic/authorization#authorization-server-metadata-discovery",
    "2025-06-18": "basic/authorization#server-metadata-discovery",
  },
  structured: {
    modern: "server/tools#structured-content",
    legacy: "server/tools#structured-content",
    "2025-03-26": "server/tools#tool-result",
  },
  schemas: { modern: "basic#ref-resolution", legacy: "server/tools#tool" },
  taskPolling: tasks("task-polling", "getting-tasks"),
  taskErrors: tasks("task-execution-errors", "task-execution-errors"),
  taskInput: tasks("task-update-requests", "input-required-status"),
  taskLifetime: tasks("protocol-errors", "ttl-and-resource-management"),
  taskCancellation: tasks("task-cancellation", "task-cancellation"),
} satisfies Record<string, ByRevision<string>>;
