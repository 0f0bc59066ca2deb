import { clauses } from "../core/clauses.ts";
import { MODERN_REVISION } from "../core/revisions.ts";
import { asked, scenario } from "./define.ts";
import { ASKED } from "./expect.ts";

const titled = (...values: string[]) =>
  values.map((it) => ({ const: it, title: it.toUpperCase() }));

const FIELDS = {
  name: { type: "string", title: "Name", minLength: 1, maxLength: 40 },
  price: { type: "number", title: "Price", minimum: 0.5, maximum: 100 },
  count: { type: "integer", title: "Count", minimum: 1, maximum: 9 },
  urgent: { type: "boolean", title: "Urgent" },
  size: { type: "string", title: "Size", enum: ["small", "large"] },
  colour: { type: "string", title: "Colour", oneOf: titled("red", "green") },
  extras: {
    type: "array",
    title: "Extras",
    minItems: 1,
    items: { type: "string", enum: ["lid", "bag"] },
  },
  days: { type: "array", title: "Days", minItems: 1, items: { anyOf: titled("monday", "friday") } },
};

const DEFAULTS: Record<string, unknown> = {
  ...{ name: "Tea", price: 2.5, count: 3, urgent: false },
  ...{ size: "large", colour: "green", extras: ["lid"], days: ["friday"] },
};

const withDefaults = Object.entries(FIELDS).map(([name, field]) => [
  name,
  { ...field, default: DEFAULTS[name] },
]);

const formOf = (schema: object) => ({
  kind: "form" as const,
  message: "Describe this test order.",
  schema: { type: "object", ...schema },
});

const QUESTIONS = {
  all_types: formOf({ properties: FIELDS, required: Object.keys(FIELDS) }),
  defaults: formOf({ properties: Object.fromEntries(withDefaults) }),
  several: {
    kind: "several" as const,
    questions: [
      { kind: "form" as const, message: "Approve this test action?" },
      formOf({ properties: { count: FIELDS.count }, required: ["count"] }),
    ],
  },
};

export const form = scenario({
  id: "elicitation.form",
  title: "Forms of more than one text",
  summary: "Every call asks for a form, and its result has the answers.",
  correctClient: {
    should: "Checks the answer against the form's schema.",
    advice: "Sends values of each field's type.",
    unchecked: "It shows each field as its type needs.",
  },
  legality: "legal",
  clause: "client/elicitation#requested-schema",
  revisions: [MODERN_REVISION, "2025-11-25"],
  expects: ASKED,
  needs: "elicitation",
  kinds: {
    all_types: {
      summary:
        "Text, numbers, a boolean, and single and multiple choices, with and without titles.",
    },
    defaults: {
      summary: "The same fields, each optional and with a default.",
      correctClient: {
        advice: "Answers, and takes the result.",
        unchecked:
          "If it supports defaults, it should fill the form with them. The record notes one that is left out.",
      },
    },
    several: {
      summary: "Two forms at once: in one result, or on a legacy revision as two requests.",
      correctClient: {
        must: "On 2026-07-28, answers both before it sends the call again.",
        advice: "On a legacy revision, answers each under its own id.",
      },
      clause: { ...clauses.elicitation, modern: clauses.roundTrips },
    },
  },
  script: ({ kind }) => ({ server: { sessions: true, ask: QUESTIONS[kind] } }),
  reached: asked,
});
