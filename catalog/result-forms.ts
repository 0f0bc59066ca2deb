import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { MIB } from "../core/limits.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { EVENT, event, scenario } from "./define.ts";
import { takesBlocks } from "./expect.ts";
import { PNG } from "./rich-content.ts";

const set = (values: Record<string, unknown>): Effect => ({ effect: "edit", set: values });
const text = (text: string) => [{ type: "text", text }];

const BOTH_FORMS = {
  different: set({
    "/result/content": text("Two of the three orders have shipped."),
    "/result/structuredContent/unshipped": ["teapot"],
  }),
  error_details: set({
    "/result/isError": true,
    "/result/content": text("The order was not placed."),
    "/result/structuredContent/invalidFields": ["postcode"],
  }),
};

/** The least integer that a double cannot hold. */
const PAST_2_53 = "9007199254740993";

/** Whole groups of base64, so that more can follow. A decoder stops at the end of the image. */
const OPEN_ENDED_PNG = btoa(atob(PNG).padEnd(Math.ceil(atob(PNG).length / 3) * 3));

const PDF =
  "%PDF-1.4\n% MISFIRE-BLOB\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n";

/** Results that are sound, and lose something when a client converts them. */
export const resultFormScenarios = [
  scenario({
    id: "result.both_forms",
    title: "Text and structure that differ",
    summary: "The text and the structuredContent each hold something that the other lacks.",
    correctClient: "Passes both on.",
    legality: "legal",
    clause: clauses.structured,
    expects: ["passes_both_forms"],
    kinds: {
      different: { summary: "A sentence, and a field that it does not mention." },
      error_details: {
        summary: "A tool error, whose structuredContent says what to change.",
        expects: ["passes_both_forms", "reports_failure"],
      },
    },
    params: EVENT,
    script: (p) => ({ server: { structured: true }, ...event(p, BOTH_FORMS[p.kind]) }),
  }),
  scenario({
    id: "result.big_numbers",
    title: "An integer past 2^53",
    summary: `The structuredContent has the id ${PAST_2_53}, which a double rounds.`,
    correctClient:
      "Keeps its digits, or fails the call. It passes on no other number in its place.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc8259#section-6",
    expects: [{ rule: "keeps_number", value: PAST_2_53 }],
    mayFail: "It may refuse a number that it cannot hold.",
    params: EVENT,
    script: (p) => ({
      server: { structured: true },
      ...event(p, set({ "/result/structuredContent/orderId": JSON.rawJSON(PAST_2_53) })),
    }),
  }),
  scenario({
    id: "result.quiet_error",
    title: "An error that does not sound like one",
    summary: 'isError is true, and the text is "0 orders".',
    correctClient:
      "Says that the call failed: by a flag, or where a model's API has none, in words.",
    legality: "legal",
    clause: clauses.toolErrors,
    expects: ["flags_error"],
    params: EVENT,
    script: (p) => event(p, set({ "/result/isError": true, "/result/content": text("0 orders") })),
  }),
  scenario({
    id: "result.binary",
    title: "Binary content",
    summary: "After the text comes data in base64.",
    correctClient: "Passes on each block that it can, and says which it cannot.",
    legality: "legal",
    clause: clauses.toolResult,
    expects: takesBlocks("an embedded file"),
    kinds: {
      large_images: {
        summary: "Two images, each padded to a megabyte.",
        expects: ["passes_content", "runs_once"],
        heavy: true,
        mayFail: "It may refuse a result of this size, with a clear error.",
      },
      embedded_blob: { summary: "An embedded resource that is a PDF, with a blob and no text." },
    },
    params: {
      bytes: z
        .int()
        .min(3)
        .max(8 * MIB)
        .default(MIB)
        .describe("The padding of each image."),
      ...EVENT,
    },
    script(p) {
      const data = `${OPEN_ENDED_PNG}{{fill:${4 * Math.floor(p.bytes / 3)}}}`;
      const image = set({ "/result/content/-": { type: "image", mimeType: "image/png", data } });
      const resource = {
        uri: "test://resources/report.pdf",
        mimeType: "application/pdf",
        blob: btoa(PDF),
      };
      return p.kind === "large_images"
        ? event(p, image, image)
        : event(p, set({ "/result/content/-": { type: "resource", resource } }));
    },
  }),
];
