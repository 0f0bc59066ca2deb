import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { describeError, UserError } from "../errors.ts";
import { isToken } from "../options.ts";
import { startTree } from "../process/tree.ts";
import { callOnce } from "../reference/client.ts";
import { clip } from "../terminal.ts";
import type { Server, ServerCheck } from "./config.ts";
import { type CheckAttempt, DEFAULT_TIMEOUT_S, type ReadyCheck } from "./judge.ts";
import { TreeTransport } from "./stdio.ts";

const MAX_DETAIL = 300;

/** Holds a server to an outcome or an HTTP status, on a fresh connection for each attempt. */
export function prepareServerCheck(check: ServerCheck): ReadyCheck {
  const status = check.expected_http_status;
  return {
    ...check,
    name: check.name ?? check.tool?.name ?? `HTTP ${status}`,
    attempt: () => attemptServer(check),
  };
}

async function attemptServer(check: ServerCheck): Promise<CheckAttempt> {
  const { server, tool, protocol, expected_http_status: status } = check;
  const token = tokenOf(server);
  const http: { status?: number } = {};
  const transport: Transport =
    server.transport === "streamable_http"
      ? httpTransport(server.url, token, http, status === undefined)
      : new TreeTransport(await startTree(server.command, { stdin: "pipe" }));

  let connected = false;
  const { outcome, error, durationMs } = await callOnce({
    transport,
    revision: protocol,
    action: tool && { tool: tool.name, argumentsFor: () => tool.arguments ?? {} },
    timeoutMs: (check.timeout ?? DEFAULT_TIMEOUT_S) * 1000,
    onConnected() {
      connected = true;
    },
  }).finally(() => transport.close());

  const expected = check.expected ?? `HTTP ${status}`;
  const observed = status && http.status ? `HTTP ${http.status}` : outcome;
  const met = observed === expected;
  const complaint = transport instanceof TreeTransport && transport.lastComplaint();
  const detail = error && [describeError(error), complaint].filter(Boolean).join(". ");
  return {
    observed,
    unmet: met ? [] : [`expected ${expected}, observed ${observed}`],
    durationMs,
    stalled: outcome === "timeout" && !met,
    ...(typeof detail === "string" && {
      detail: clip(token ? detail.replaceAll(token, "<token>") : detail, MAX_DETAIL),
    }),
    ...(!met &&
      !connected &&
      !http.status &&
      outcome === "transport_error" && { unreachable: true }),
  };
}

/** Keeps in `last` the status of the newest request. A notification's 202 says nothing. */
function httpTransport(
  url: string,
  token: string | undefined,
  last: { status?: number },
  followRedirects: boolean,
) {
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      ...(!followRedirects && { redirect: "manual" }),
    },
    async fetch(input, init) {
      const isRequest = typeof init?.body === "string" && "id" in JSON.parse(init.body);
      if (isRequest) delete last.status;
      const response = await fetch(input, init);
      if (isRequest) last.status = response.status;
      return response;
    },
  });
}

function tokenOf(server: Server): string | undefined {
  if (server.transport !== "streamable_http" || !server.auth_env) return undefined;
  const token = process.env[server.auth_env]?.trim();
  if (token && isToken(token)) return token;
  throw new UserError(
    `The variable ${server.auth_env}, which auth_env names, ${token ? "has a space or a character that is not ASCII" : "is not set"}. Export the bearer token in it.`,
  );
}
