/** What a server answers when asked for a tool, a resource or a prompt that it does not have. */

import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { itemsOf } from "../wire/conversation.ts";
import type { Requirement } from "./requirement.ts";

const { InvalidParams, ResourceNotFound } = ProtocolErrorCode;

export const UNKNOWN_TOOL = "misfire_no_such_tool";

export const MISSING: Requirement[] = [
  {
    id: "unknown_tool",
    code: "false_success",
    severity: "medium",
    basis: "advice",
    title: "Reports success for a tool that it does not have",
    why: "A model does call tools that do not exist, and is then told that the call worked.",
    remedy: "Answer an unknown tool with the error -32602.",
    async check(conversation) {
      if (!conversation.advertises("tools")) return [];
      const exchange = await conversation.call(UNKNOWN_TOOL, {});
      return [exchange.succeeded && exchange.describe()];
    },
  },
  {
    id: "unknown_resource",
    basis: { modern: "must", legacy: "should" },
    clause: "server/resources#error-handling",
    title: "Does not report a missing resource with the standard error",
    why: "A client cannot tell a resource that is not there from one that is empty, or from a failure.",
    remedy: "Answer with the error -32602, or before 2026-07-28 with -32002.",
    async check(conversation) {
      if (!conversation.advertises("resources")) return [];
      const exchange = await conversation.request("resources/read", {
        uri: "misfire://no-such-resource",
      });
      // A template may match any URI.
      if (itemsOf(exchange.result?.contents).length > 0) return [];
      // -32602 is what the official SDKs send in every revision. -32002 has a requirement of its own.
      const { code } = exchange.error ?? {};
      return [code !== InvalidParams && code !== ResourceNotFound && exchange.describe()];
    },
  },
  {
    id: "unknown_prompt",
    basis: "should",
    clause: "server/prompts#error-handling",
    title: "Does not report a missing prompt with the standard error",
    why: "A client cannot tell a wrong name from a failure of the server.",
    remedy: "Answer with the error -32602.",
    async check(conversation) {
      if (!conversation.advertises("prompts")) return [];
      const exchange = await conversation.request("prompts/get", {
        name: "misfire_no_such_prompt",
      });
      return [exchange.error?.code !== InvalidParams && exchange.describe()];
    },
  },
];
