/** The shapes of results and notifications. These send nothing, and read what the server has said. */

import { type StandardSchemaV1Sync, specTypeSchemas as spec } from "@modelcontextprotocol/client";
import { asObject, isObject, type JsonObject } from "../../../core/json.ts";
import { metaKey } from "../../../core/revisions.ts";
import { type Conversation, itemsOf } from "../wire/conversation.ts";
import { quote } from "../wire/exchange.ts";
import type { Requirement } from "./requirement.ts";

const SHAPES = new Map<unknown, StandardSchemaV1Sync>([
  ["initialize", spec.InitializeResult],
  ["server/discover", spec.DiscoverResult],
  ["tools/list", spec.ListToolsResult],
  ["tools/call", spec.CallToolResult],
  ["resources/list", spec.ListResourcesResult],
  ["resources/templates/list", spec.ListResourceTemplatesResult],
  ["resources/read", spec.ReadResourceResult],
  ["prompts/list", spec.ListPromptsResult],
  ["prompts/get", spec.GetPromptResult],
  ["completion/complete", spec.CompleteResult],
  ["notifications/progress", spec.ProgressNotification],
  ["notifications/message", spec.LoggingMessageNotification],
  ["notifications/cancelled", spec.CancelledNotification],
  ["notifications/resources/updated", spec.ResourceUpdatedNotification],
]);
const CACHEABLE = /^server\/discover$|\/list$|^resources\/read$/;

/** The results that are final. One that asks for input, or starts a task, has another shape. */
export const finalResults = ({ peer }: Conversation) =>
  peer.exchanges.flatMap((exchange) => {
    const { result, sent, subject } = exchange;
    const isFinal = result && (result.resultType ?? "complete") === "complete";
    return isFinal ? [{ exchange, method: `${sent.method}`, subject, result }] : [];
  });

/** By the official client's schemas. They also want a zone in `lastModified`, which is no MUST. */
function misfitsOf(method: unknown, value: JsonObject): string[] {
  const { issues = [] } = SHAPES.get(method)?.["~standard"].validate(value) ?? {};
  return issues.flatMap(({ path = [], message }) => {
    const keys = path.map((key) => String(typeof key === "object" ? key.key : key));
    if (keys.at(-1) === "lastModified") return [];
    const found = keys.reduce((parent: unknown, key) => Object(parent)[key], value);
    return `${keys.join(".")} is ${found === undefined ? "missing" : `${quote(JSON.stringify(found))} (${message})`}`;
  });
}

/** Those schemas serve all revisions, and fill in a missing `content`. */
function stricterMisfitsOf(
  method: string,
  result: JsonObject,
  { era, revision }: Conversation,
): string[] {
  const { content, structuredContent = {}, tools } = result;
  const wantsObjects = era === "legacy" && revision >= "2025-06-18";
  const isCall = method === "tools/call";
  return [
    isCall && content === undefined && "content is missing",
    isCall && wantsObjects && !isObject(structuredContent) && "structuredContent is not an object",
    ...itemsOf(wantsObjects && tools).map(
      ({ name, outputSchema }) =>
        outputSchema !== undefined &&
        asObject(outputSchema).type !== "object" &&
        `the outputSchema of ${quote(name)} lacks "type": "object"`,
    ),
  ].filter((it) => it !== false);
}

export const RESULT_SHAPE: Requirement = {
  id: "result_shape",
  basis: "must",
  clause: "basic#schema",
  title: "Gives a result that does not fit the specification",
  why: "The official clients refuse the whole result. In a list, one bad item takes all the others with it.",
  remedy:
    "Correct the field. Leave out an optional field that has no value, and do not send null for it.",
  check: (conversation) =>
    finalResults(conversation).map(({ method, subject, result }) => {
      const misfits = [
        ...misfitsOf(method, result),
        ...stricterMisfitsOf(method, result, conversation),
      ];
      return (
        misfits.length > 0 && `In the result of ${subject}, ${misfits.slice(0, 3).join(", and ")}.`
      );
    }),
};

export const RESULTS: Requirement[] = [
  RESULT_SHAPE,
  {
    id: "notification_shape",
    basis: "must",
    clause: "basic#schema",
    title: "Sends a notification that does not fit the specification",
    why: "The official clients drop the notification, or report an error.",
    remedy: "Correct the field.",
    check: ({ peer }) =>
      peer.heard.map(({ message }) => {
        const [misfit] = misfitsOf(message.method, message);
        return misfit && `In ${message.method}, ${misfit}.`;
      }),
  },
  {
    id: "result_type",
    era: "modern",
    basis: "must",
    clause: "basic#result-responses",
    title: "Gives a result with no resultType",
    why: "Since 2026-07-28, a client tells a final result from a request for input by this field.",
    remedy: 'Add "resultType": "complete" to every final result.',
    check: (conversation) =>
      finalResults(conversation).map(
        ({ subject, result }) => !result.resultType && `The result of ${subject} has none.`,
      ),
  },
  {
    id: "cache_hints",
    era: "modern",
    basis: "must",
    clause: "server/utilities/caching#cacheable-results",
    title: "Does not say how long a result may be cached",
    why: "Since 2026-07-28, these fields are required, and a strict client refuses the result without them.",
    remedy:
      'Add "ttlMs" and "cacheScope" to discovery, lists and resources. 0 and "private" are always safe.',
    check: (conversation) =>
      finalResults(conversation)
        .filter(({ method }) => CACHEABLE.test(method))
        .map(({ subject, result: { ttlMs, cacheScope } }) => {
          const isSound =
            typeof ttlMs === "number" &&
            ttlMs >= 0 &&
            (cacheScope === "public" || cacheScope === "private");
          return (
            !isSound &&
            `The result of ${subject} has ${quote(ttlMs)} for ttlMs, and ${quote(cacheScope)} for cacheScope.`
          );
        }),
  },
  {
    id: "server_info",
    era: "modern",
    basis: "should",
    clause: "server/discover#discoverresult",
    title: "Does not say which server it is",
    why: "A client then has no name or version to show or to log.",
    remedy: `Put the name and version in the result's _meta, under "${metaKey("serverInfo")}".`,
    check: (conversation) =>
      finalResults(conversation)
        .filter(({ method }) => method === "server/discover")
        .map(
          ({ result }) =>
            !asObject(result._meta)[metaKey("serverInfo")] &&
            "The result of server/discover has no serverInfo.",
        ),
  },
];
