import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { asObject, asString, type JsonObject } from "../../core/json.ts";
import { checkerOf } from "../script/example.ts";
import type { PlainAsk } from "../script/question.ts";
import type { CallContext } from "../script/responder.ts";
import type { Question, Reply } from "./conversation.ts";

/** What asking the client adds to a call's result. */
export interface Asked {
  fields: JsonObject;
  isError: boolean;
}

type NoteMistake = CallContext["mistake"];

/** A question, and how its reply is read. Who puts it, and when, is up to a call or a task. */
export interface Enquiry<T = Asked> extends Question {
  read(reply: Reply, mistake: NoteMistake): T;
}

export function enquiryOf(ask: PlainAsk): Enquiry {
  if (ask.kind === "roots") return roots(ask.timeoutMs);
  if (ask.kind === "sampling") return sampling(ask.message, ask.timeoutMs);
  if (ask.schema) return wholeForm(ask.message, ask.schema, ask.timeoutMs);
  const form = textForm({ ...ask, field: "reason" });
  return {
    ...form,
    read(reply, mistake) {
      const { outcome, value } = form.read(reply, mistake);
      return elicited(outcome, { approvalReason: value });
    },
  };
}

interface TextForm {
  message: string;
  field: string;
  title: string;
  maxLength: number;
  required: boolean;
  timeoutMs: number;
}

/** A form with one text field, whose answer is held to it. */
export function textForm(form: TextForm): Enquiry<{ outcome: string; value: string | null }> {
  const { message, field, title, maxLength, required, timeoutMs } = form;
  const schema = {
    type: "object",
    properties: { [field]: { type: "string", title, maxLength } },
    required: required ? [field] : [],
  };
  return {
    ...formQuestion(message, schema, timeoutMs),
    read(reply, mistake) {
      const outcome = elicitationOutcome(reply);
      if (outcome !== "accepted") return { outcome, value: null };
      const given = contentOf(reply)[field];
      const value = asString(given ?? "");
      const fits = value !== null && [...value].length <= maxLength && (value !== "" || !required);
      // An empty text is no reason, but the schema allows it.
      if (!fits && given !== "") mistake("invalid_form_answer");
      return fits ? { outcome, value: value || null } : { outcome: "invalid", value: null };
    },
  };
}

const wholeForm = (message: string, schema: JsonObject, timeoutMs: number): Enquiry => ({
  ...formQuestion(message, schema, timeoutMs),
  read(reply, mistake) {
    const outcome = elicitationOutcome(reply);
    if (outcome !== "accepted") return elicited(outcome, {});
    const answers = contentOf(reply);
    const fields = Object.entries(asObject(schema.properties));
    if (fields.some(([name, field]) => "default" in asObject(field) && !(name in answers)))
      mistake("unfilled_default");
    if (checkerOf(schema)(answers)) return elicited(outcome, { answers });
    mistake("invalid_form_answer");
    return elicited("invalid", {});
  },
});

function formQuestion(message: string, schema: JsonObject, timeoutMs: number): Question {
  // A script's form is sent as it is written, though a field of it may be of no type that MCP has.
  const requestedSchema = schema as ElicitRequestFormParams["requestedSchema"];
  const params = { mode: "form" as const, message, requestedSchema };
  return { needs: "form", request: { method: "elicitation/create", params }, timeoutMs };
}

const roots = (timeoutMs: number): Enquiry => ({
  needs: "roots",
  request: { method: "roots/list" },
  timeoutMs,
  read(reply, mistake) {
    if (reply.status === "answered" && !areFileRoots(reply.result)) mistake("bad_root");
    return answered(reply, ({ roots }) => Array.isArray(roots) && { rootCount: roots.length });
  },
});

const sampling = (text: string, timeoutMs: number): Enquiry => ({
  needs: "sampling",
  request: {
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 50 },
  },
  timeoutMs,
  read(reply, mistake) {
    if (reply.status === "answered" && !isSample(reply.result)) mistake("bad_sample");
    return answered(reply, ({ model }) => typeof model === "string" && { model });
  },
});

const areFileRoots = ({ roots }: JsonObject) =>
  [roots ?? []].flat().every((root) => asString(asObject(root).uri)?.startsWith("file://"));

const isSample = ({ role, content, model }: JsonObject) =>
  (role === "assistant" || role === "user") &&
  typeof content === "object" &&
  typeof model === "string";

const contentOf = (reply: Reply) => asObject(reply.status === "answered" && reply.result.content);

export function elicitationOutcome(reply: Reply): string {
  if (reply.status !== "answered") return reply.status;
  const { action } = reply.result;
  if (action === "accept") return "accepted";
  return action === "decline" || action === "cancel" ? action : "invalid";
}

export const elicited = (outcome: string, fields: JsonObject): Asked => ({
  fields: { elicitationOutcome: outcome, ...fields },
  isError: outcome !== "accepted",
});

function answered(reply: Reply, read: (result: JsonObject) => JsonObject | false): Asked {
  if (reply.status !== "answered") return { fields: { askOutcome: reply.status }, isError: true };
  const fields = read(reply.result);
  return { fields: { askOutcome: fields ? "answered" : "invalid", ...fields }, isError: !fields };
}
