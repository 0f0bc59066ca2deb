// A small MCP client on the official SDK. It is meant to be read, and copied.
import {
  Client,
  type ClientOptions,
  type ElicitRequest,
  type ElicitResult,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";

export const MODERN_REVISION = "2026-07-28";
export const REVISIONS = [MODERN_REVISION, "2025-11-25", "2025-06-18", "2025-03-26"] as const;
export const CALL_OUTCOMES = [
  "success",
  "tool_error",
  "protocol_error",
  "transport_error",
  "timeout",
] as const;

export type Action =
  /** By default the first tool. One that the server does not list is called all the same. */
  | { tool: string | undefined; argumentsFor(listed: Tool | undefined): Record<string, unknown> }
  | { resource: string }
  | { prompt: string; arguments: Record<string, string> };

export interface CallOptions {
  transport: Transport;
  /** Without one, the client opens with `initialize` and takes the revision that it is offered. */
  revision?: string | undefined;
  /** Without one, the client only connects. */
  action?: Action | undefined;
  /** For each request. The time that a person takes to answer does not count. */
  timeoutMs: number;
  elicit?(request: ElicitRequest["params"]): Promise<ElicitResult>;
  onConnected?(revision: string | undefined): void;
  onTools?(names: string[]): void;
}

export interface Report {
  outcome: (typeof CALL_OUTCOMES)[number];
  result?: unknown;
  error?: unknown;
  httpStatus?: number;
  /** Of the last request, whether it was answered or not. */
  durationMs: number;
}

/** The options that hold a client to one revision. With none, it opens with `initialize`. */
export function speaking(revision: string | undefined): ClientOptions {
  if (revision === MODERN_REVISION) return { versionNegotiation: { mode: { pin: revision } } };
  return revision ? { supportedProtocolVersions: [revision] } : {};
}

/** Connects, does one thing, and says which of five ways it ended. */
export async function callOnce(options: CallOptions): Promise<Report> {
  const { transport, revision, timeoutMs, elicit } = options;
  const client = new Client(
    { name: "misfire-reference-client", version: "1.0.0" },
    {
      capabilities: elicit ? { elicitation: { form: {}, url: {} } } : {},
      ...speaking(revision),
    },
  );

  // The SDK's own timeout keeps running while a person thinks, so the clock here is ours.
  const clock = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let since = 0;
  const elapsed = () => ({ durationMs: Math.round(performance.now() - since) });
  const restartClock = () => {
    clearTimeout(timer);
    since = performance.now();
    timer = setTimeout(
      () => clock.abort(new SdkError(SdkErrorCode.RequestTimeout, `No answer in ${timeoutMs} ms`)),
      timeoutMs,
    );
    return { signal: clock.signal, timeout: 2 ** 31 - 1 };
  };
  if (elicit) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      clearTimeout(timer);
      return elicit(params).finally(restartClock);
    });
  }

  try {
    await client.connect(transport, { ...restartClock(), timeout: timeoutMs });
    options.onConnected?.(client.getNegotiatedProtocolVersion());
    const result = await perform(client, options, restartClock);
    return { outcome: result.isError === true ? "tool_error" : "success", result, ...elapsed() };
  } catch (error) {
    return { ...classify(clock.signal.aborted ? clock.signal.reason : error), ...elapsed() };
  } finally {
    clearTimeout(timer);
    await client.close();
  }
}

async function perform(
  client: Client,
  { action, onTools }: CallOptions,
  limit: () => { signal: AbortSignal },
): Promise<Record<string, unknown>> {
  if (!action) return {};
  if ("resource" in action) return client.readResource({ uri: action.resource }, limit());
  if ("prompt" in action)
    return client.getPrompt({ name: action.prompt, arguments: action.arguments }, limit());
  const { tools } = await client.listTools(undefined, limit());
  onTools?.(tools.map(({ name }) => name));
  const name = action.tool ?? tools[0]?.name ?? "";
  const listed = tools.find((tool) => tool.name === name);
  return client.callTool({ name, arguments: action.argumentsFor(listed) }, limit());
}

/** The server answered, and the answer was an error or made no sense. */
const BAD_ANSWERS = [
  SdkErrorCode.InvalidResult,
  SdkErrorCode.UnsupportedResultType,
  SdkErrorCode.InputRequiredRoundsExceeded,
  SdkErrorCode.ListPaginationExceeded,
];

export function classify(error: unknown): Omit<Report, "durationMs"> {
  if (error instanceof SdkHttpError)
    return { outcome: "transport_error", error, httpStatus: error.status };
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
    return { outcome: "timeout", error };
  const badAnswer =
    error instanceof ProtocolError ||
    error instanceof SyntaxError ||
    (error instanceof Error && error.name === "ZodError") ||
    (error instanceof SdkError && BAD_ANSWERS.includes(error.code));
  return { outcome: badAnswer ? "protocol_error" : "transport_error", error };
}
