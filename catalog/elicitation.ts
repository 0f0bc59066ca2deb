import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { longText, milliseconds } from "../worker/script/fields.ts";
import { webUrl } from "../worker/script/question.ts";
import { asked, scenario } from "./define.ts";
import { ASKED } from "./expect.ts";
import { form } from "./form.ts";

const timeout = (ms: number) =>
  milliseconds.min(1).default(ms).describe("How long the person has to answer.");

const REQUESTS = {
  decline: "This is a test. Please decline it.",
  cancel: "This is a test. Please dismiss it without choosing.",
  timeout: "This is a test. Please leave it unanswered.",
};

export const elicitationScenarios = [
  scenario({
    id: "elicitation.approval",
    title: "A form to approve",
    summary:
      "Every call asks for a reason in a form. A client that did not declare elicitation is not asked, and is told so.",
    correctClient: {
      should: "Checks the answer against the form's schema.",
      advice: "Answers, and takes the result.",
      unchecked: "It shows the form, lets the person decline or cancel, and sends what they chose.",
    },
    legality: "legal",
    clause: clauses.elicitation,
    expects: ASKED,
    needs: "elicitation",
    params: {
      promptMessage: longText.default("Approve this test action?").describe("The question."),
      reasonFieldTitle: longText.default("Reason").describe("The label of the form's field."),
      reasonMaxLength: z
        .int()
        .min(1)
        .max(10_000)
        .default(200)
        .describe("The longest reason that is valid."),
      requireReason: z.boolean().default(true).describe("An approval without a reason is invalid."),
      elicitationTimeoutMs: timeout(300_000),
    },
    quick: { elicitationTimeoutMs: 4000 },
    script: (p) => ({
      server: {
        sessions: true,
        ask: {
          kind: "form",
          message: p.promptMessage,
          title: p.reasonFieldTitle,
          maxLength: p.reasonMaxLength,
          required: p.requireReason,
          timeoutMs: p.elicitationTimeoutMs,
        },
      },
    }),
    reached: asked,
  }),
  scenario({
    id: "elicitation.decline",
    title: "A form to refuse",
    summary:
      "Every call asks the person to refuse, and reports the expected outcome beside the actual one.",
    correctClient: {
      advice: "Answers, and takes the result.",
      unchecked:
        "It offers decline and cancel as different choices, and sends the one that the person made.",
    },
    legality: "legal",
    clause: clauses.elicitation,
    expects: ASKED,
    needs: "elicitation",
    params: {
      expectedOutcome: z
        .enum(["decline", "cancel", "timeout"])
        .default("decline")
        .describe("What the person is asked to do."),
      elicitationTimeoutMs: timeout(5000),
    },
    script: ({ expectedOutcome, elicitationTimeoutMs: timeoutMs }) => ({
      server: {
        sessions: true,
        fields: { expectedOutcome },
        ask: { kind: "form", message: REQUESTS[expectedOutcome], required: false, timeoutMs },
      },
    }),
    reached: asked,
  }),
  scenario({
    id: "elicitation.url_mode",
    title: "A URL to visit",
    summary:
      "Every call asks the person to open a URL. By default that is a page of ours, and the result says whether it was opened.",
    correctClient: {
      advice: "Answers, and takes the result.",
      unchecked:
        "It must show the whole URL, open it only with consent, and never fetch it by itself. The record notes a page that is opened before the answer.",
    },
    legality: "legal",
    clause: clauses.urlElicitation,
    expects: ASKED,
    needs: "elicitation",
    params: {
      url: webUrl.optional().describe("Another page to send the person to."),
      promptMessage: longText.default("Open this page to continue.").describe("The question."),
      visitWaitMs: milliseconds
        .default(5000)
        .describe("How long to wait, after consent, for our page to be opened."),
    },
    quick: { visitWaitMs: 100 },
    script: ({ url, promptMessage: message, visitWaitMs }) => ({
      server: { sessions: true, ask: { kind: "url", message, visitWaitMs, ...(url && { url }) } },
    }),
    reached: asked,
  }),
  form,
];
