import { isSpecType } from "@modelcontextprotocol/server";
import { asObject, asString, isObject, type JsonObject, tryParse } from "../../core/json.ts";
import type { Outcome } from "../../core/observation.ts";
import type { Delivery } from "../protocol/answer.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { messagesIn } from "../protocol/sse.ts";
import { withShortFills } from "../script/generated.ts";

export interface Given {
  outcome: Outcome;
  errorCode: number | null;
  /** The result has a `nextCursor`. */
  offersPage?: boolean;
  /** The call became this task. */
  taskId?: string;
}

const isToolResult = (result: JsonObject) =>
  Array.isArray(result.content) &&
  isSpecType.CallToolResult(JSON.parse(withShortFills(JSON.stringify(result))));

const SOUND_RESULTS = new Map<string | null, (result: JsonObject) => boolean>([
  ["tools/call", isToolResult],
  ["tasks/result", isToolResult],
  ["tools/list", (result) => Array.isArray(result.tools)],
  ["resources/list", isSpecType.ListResourcesResult],
  ["resources/read", isSpecType.ReadResourceResult],
  ["prompts/list", isSpecType.ListPromptsResult],
  ["prompts/get", isSpecType.GetPromptResult],
  ["initialize", isSpecType.InitializeResult],
]);

/**
 * What the client was given, read from the response as a client would read it, and not from
 * what the script meant. `altered` says that effects were at work, so the payload is not trusted.
 */
export function judge(incoming: Incoming, delivery: Delivery, altered: boolean): Given {
  const { status, listening, resumes } = delivery;
  if (status === null) return given("no_answer");
  const response = responseIn(delivery);
  if (status >= 300 && !isRedirectToClient(incoming, delivery))
    return given("http_error", response);
  if (incoming.kind === "oauth") return given(judgeOAuth(delivery, response));
  if (incoming.kind === "batch") return judgeBatch(incoming, response);
  if (listening || (incoming.kind !== "request" && !resumes)) {
    if ("error" in asObject(response)) return given("rpc_error", response);
    const wantsStream = listening || incoming.httpMethod === "GET";
    return given(wantsStream && !declaresEvents(delivery) ? "malformed" : "accepted");
  }
  if (!delivery.response) return given("no_answer");

  const { id, method } = resumes ?? incoming;
  if (!isReadable(delivery) || asObject(response).id !== id) return given("malformed", response);
  const { result } = asObject(response);
  const taskId = method === "tools/call" && taskIdIn(asObject(result), incoming);
  if (taskId) return { ...given("accepted"), taskId };
  if (method === "tasks/get" && isObject(result)) return judgeTask(result, incoming);
  return judgeResponse(response, (result) => {
    if (incoming.era === "modern" && result.resultType !== "complete") return false;
    return !altered || (SOUND_RESULTS.get(method)?.(result) ?? true);
  });
}

function judgeResponse(response: unknown, isSound: (result: JsonObject) => boolean): Given {
  const { jsonrpc, result, error } = asObject(response);
  if (jsonrpc !== "2.0" || (result === undefined) === (error === undefined)) {
    return given("malformed", response);
  }
  if (error !== undefined) {
    const { code, message } = asObject(error);
    const sound = Number.isInteger(code) && typeof message === "string";
    return given(sound ? "rpc_error" : "malformed", response);
  }
  if (!isObject(result)) return given("malformed");
  if (result.resultType === "input_required") return given("input_required");
  if (!isSound(result)) return given("malformed");
  if (result.isError === true) return given("tool_error");
  return { ...given("result"), offersPage: typeof result.nextCursor === "string" };
}

/** To a legacy client, a handle is an answer only if it asked for one. */
const taskIdIn = (result: JsonObject, { era, params }: Incoming) =>
  asString(
    era === "modern"
      ? result.resultType === "task" && result.taskId
      : params.task && asObject(result.task).taskId,
  );

/** A poll has its task's outcome once it tells of one. A legacy task's result takes another request. */
function judgeTask({ status, result, error }: JsonObject, { era }: Incoming): Given {
  if (typeof status !== "string") return given("malformed");
  if (era === "legacy") return given(status === "failed" ? "tool_error" : "accepted");
  if (status !== "completed" && status !== "failed") return given("accepted");
  return judgeResponse({ jsonrpc: "2.0", result, error }, isToolResult);
}

function judgeOAuth(delivery: Delivery, response: unknown): Outcome {
  if (delivery.headers.location) return "result";
  if (!delivery.response) return "no_answer";
  return isReadable(delivery) && isObject(response) ? "result" : "malformed";
}

/** A batch is one row, so it takes the outcome of its first failure. */
function judgeBatch({ body }: Incoming, responses: unknown): Given {
  const asks = [body]
    .flat()
    .map(asObject)
    .some((message) => "id" in message && "method" in message);
  if (responses === undefined) return given(asks ? "no_answer" : "accepted");
  const all = [responses].flat().map((response) => judgeResponse(response, () => true));
  return all.find(({ outcome }) => outcome !== "result") ?? given("result");
}

/** The authorization endpoint succeeds by redirecting with a code. */
const isRedirectToClient = ({ kind }: Incoming, { headers }: Delivery) =>
  kind === "oauth" && /[?&]code=/.test(headers.location ?? "");

const contentType = ({ headers }: Delivery) => headers["content-type"] ?? "";

const declaresEvents = (delivery: Delivery) => /^text\/event-stream\b/i.test(contentType(delivery));

const isReadable = (delivery: Delivery) =>
  !delivery.garbled &&
  !delivery.repeated &&
  (declaresEvents(delivery) ||
    (!delivery.events && /^application\/json\b/i.test(contentType(delivery))));

/** The JSON of the response, as a client would find it. */
export function responseIn(delivery: Delivery): unknown {
  const { response, events } = delivery;
  if (!response) return undefined;
  if (events || !declaresEvents(delivery))
    return "json" in response ? response.json : tryParse(response.text);
  // The script has claimed events for its own text, and a client finds only those that are there.
  const messages = "text" in response ? messagesIn(response.text) : [];
  return messages.findLast((message) => !("method" in asObject(message)));
}

function given(outcome: Outcome, response?: unknown): Given {
  const { code } = asObject(asObject(response).error);
  return { outcome, errorCode: typeof code === "number" ? code : null };
}
