import { inputRequired } from "@modelcontextprotocol/server";
import { asObject, asString, type JsonObject } from "../json.ts";
import type { Ask } from "../script/question.ts";
import type { Conversation, Question, Reply } from "./conversation.ts";

/** What asking the client adds to a call's result. */
export interface Asked {
  fields: JsonObject;
  isError: boolean;
}

/** The page that completes a URL elicitation. */
export interface CompletionPage {
  url: string;
  /** Legacy revisions name an elicitation; the modern one does not. */
  elicitationId?: string;
  opened(timeoutMs: number): Promise<boolean>;
}

interface Form {
  message: string;
  field: string;
  title: string;
  maxLength: number;
  required: boolean;
  timeoutMs: number;
}

/** Asks what the script says to ask. */
export async function askClient(
  ask: Ask,
  conversation: Conversation,
  page: () => CompletionPage,
): Promise<Asked> {
  switch (ask.kind) {
    case "form": {
      const { outcome, value } = await askForm(conversation, { ...ask, field: "reason" });
      return elicited(outcome, { approvalReason: value });
    }
    case "url":
      return askToVisit(ask, conversation, page());
    case "roots": {
      const question = { needs: "roots", request: { method: "roots/list" } } as const;
      const reply = await conversation.ask({ ...question, timeoutMs: ask.timeoutMs });
      if (reply.status === "answered" && !areFileRoots(reply.result))
        conversation.mistake("bad_root");
      return answered(reply, ({ roots }) => Array.isArray(roots) && { rootCount: roots.length });
    }
    case "sampling": {
      const reply = await conversation.ask(samplingQuestion(ask.message, ask.timeoutMs));
      if (reply.status === "answered" && !isSample(reply.result))
        conversation.mistake("bad_sample");
      return answered(reply, ({ model }) => typeof model === "string" && { model });
    }
    case "state":
      if (ask.rounds === "always" || conversation.round < ask.rounds) conversation.comeBack();
      return { fields: { rounds: conversation.round }, isError: false };
  }
}

/** Puts a form with one text field, and holds the answer to it. */
export async function askForm(conversation: Conversation, form: Form) {
  const { message, field, title, maxLength, required, timeoutMs } = form;
  const requestedSchema = {
    type: "object" as const,
    properties: { [field]: { type: "string" as const, title, maxLength } },
    required: required ? [field] : [],
  };
  const reply = await conversation.ask({
    needs: "form",
    request: { method: "elicitation/create", params: { mode: "form", message, requestedSchema } },
    timeoutMs,
  });
  const outcome = elicitationOutcome(reply);
  if (reply.status !== "answered" || outcome !== "accepted") return { outcome, value: null };

  const given = asObject(reply.result.content)[field] ?? "";
  const value = asString(given);
  const fits = value !== null && [...value].length <= maxLength && (value !== "" || !required);
  // An empty text is no reason, but the schema allows it.
  if (!fits && asObject(reply.result.content)[field] !== "")
    conversation.mistake("invalid_form_answer");
  return fits ? { outcome, value: value || null } : { outcome: "invalid", value: null };
}

async function askToVisit(
  { message, url, timeoutMs, visitWaitMs }: Extract<Ask, { kind: "url" }>,
  conversation: Conversation,
  { opened, ...page }: CompletionPage,
): Promise<Asked> {
  const request = inputRequired.elicitUrl({ message, ...page, ...(url && { url }) });
  const outcome = elicitationOutcome(await conversation.ask({ needs: "url", request, timeoutMs }));
  if (url === undefined && outcome === "decline" && (await opened(0)))
    conversation.mistake("opened_without_consent");
  // Accepting is only consent to open the page, and a browser takes a moment to get there.
  const ours = url === undefined && outcome === "accepted";
  return elicited(outcome, ours ? { urlOpened: await opened(visitWaitMs) } : {});
}

const areFileRoots = ({ roots }: JsonObject) =>
  [roots ?? []].flat().every((root) => asString(asObject(root).uri)?.startsWith("file://"));

const isSample = ({ role, content, model }: JsonObject) =>
  (role === "assistant" || role === "user") &&
  typeof content === "object" &&
  typeof model === "string";

const samplingQuestion = (text: string, timeoutMs: number): Question => ({
  needs: "sampling",
  request: {
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 50 },
  },
  timeoutMs,
});

function elicitationOutcome(reply: Reply): string {
  if (reply.status !== "answered") return reply.status;
  const { action } = reply.result;
  if (action === "accept") return "accepted";
  return action === "decline" || action === "cancel" ? action : "invalid";
}

const elicited = (outcome: string, fields: JsonObject): Asked => ({
  fields: { elicitationOutcome: outcome, ...fields },
  isError: outcome !== "accepted",
});

function answered(reply: Reply, read: (result: JsonObject) => JsonObject | false): Asked {
  if (reply.status !== "answered") return { fields: { askOutcome: reply.status }, isError: true };
  const fields = read(reply.result);
  return { fields: { askOutcome: fields ? "answered" : "invalid", ...fields }, isError: !fields };
}
