import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import type { Expects } from "../findings/case.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Framing } from "../worker/script/framing.ts";
import { VALUES, WIDE_TEXT } from "./axes.ts";
import { always, EVENT, event, scenario, stdioLacks } from "./define.ts";
import { accepts, READS_OR_FAILS, readsEvents } from "./expect.ts";

/** The values of the axes that have a case of their own here, by its kind. */
const ALONE = new Map(
  [...VALUES.values()].flatMap(({ control = "", ...value }) =>
    control.startsWith("framing.sse:") ? [[control.replace(/.*:/, ""), value] as const] : [],
  ),
);

const OTHER_DIALECTS: Record<string, Framing> = {
  unknown_event: { extraEvent: "heartbeat" },
  split_chunks: { chunkBytes: 17, chunkDelayMs: 1 },
};

const dialect = (which: string) => ({
  summary: `Every answer comes as server-sent events ${which}.`,
  expects: readsEvents(which, "must"),
});

const DIALECTS = Object.fromEntries(
  Array.from(ALONE, ([kind, { about }]) => [
    kind,
    dialect(about.replace("server-sent events ", "")),
  ]),
);

const withText = (text: string): Effect => ({ effect: "edit", fields: { text } });

const SEPARATORS = "line\u2028paragraph\u2029next\u0085end";

const unchanged = (value: string): Expects => [
  ...readsEvents("with characters outside ASCII", "must"),
  { rule: "keeps_text", value },
];

const decompresses = (value: string): Expects => [
  { rule: "decompresses", value },
  "passes_content",
  ...READS_OR_FAILS,
];

const UNICODE = {
  line_separators: [withText(SEPARATORS), { effect: "frame", as: "sse" }],
  split_characters: [
    withText(WIDE_TEXT),
    { effect: "frame", as: "sse", splitCharacters: true, chunkDelayMs: 10 },
  ],
  invalid_utf8: [withText("before {{bytes:fffec0}} after")],
} satisfies Record<string, Effect[]>;

export const framingScenarios = [
  scenario({
    id: "framing.sse",
    title: "Dialects of SSE",
    summary: "Every answer comes as server-sent events, in a valid dialect.",
    correctClient: { must: "Reads the same messages as it would from any other framing." },
    legality: "legal",
    clause: clauses.streams,
    stdio: stdioLacks("events"),
    expects: readsEvents("whose lines end with CR LF", "must"),
    kinds: {
      ...DIALECTS,
      priming_event: {
        summary: "An event with an id and empty data comes first.",
        correctClient: {
          must: "On 2025-11-25, skips the empty event.",
          advice: "Does so on other revisions too.",
        },
        legality: { modern: "unspecified", legacy: "unspecified", "2025-11-25": "legal" },
        expects: readsEvents("with empty data", {
          modern: "advice",
          legacy: "advice",
          "2025-11-25": "must",
        }),
      },
      unknown_event: {
        summary: "An event named heartbeat comes first, and is not JSON.",
        correctClient: "Ignores events that are not named message.",
        legality: "unspecified",
        expects: readsEvents("of another name than message"),
      },
      split_chunks: dialect("in chunks that end inside lines"),
    },
    script: ({ kind }) => ({
      rules: [
        always(
          { method: "request" },
          { effect: "frame", as: "sse", ...(ALONE.get(kind)?.frame ?? OTHER_DIALECTS[kind]) },
        ),
      ],
    }),
  }),
  scenario({
    id: "framing.unicode",
    title: "Awkward Unicode",
    summary: "Text that trips a decoder or a line splitter.",
    correctClient: { must: "Reads the message as UTF-8.", advice: "Delivers the text unchanged." },
    legality: "legal",
    clause: clauses.encoding,
    expects: READS_OR_FAILS,
    kinds: {
      line_separators: {
        stdio: { summary: "Raw U+2028, U+2029 and U+0085 inside a line." },
        summary: "Raw U+2028, U+2029 and U+0085 inside an SSE data line.",
        expects: unchanged(SEPARATORS),
      },
      split_characters: {
        summary: "A chunk ends inside each multi-byte character.",
        expects: unchanged(WIDE_TEXT),
      },
      invalid_utf8: {
        summary: "Bytes that are not UTF-8, inside a JSON string.",
        correctClient: "Fails the call or puts U+FFFD in their place, and stays usable.",
        legality: "violation",
      },
    },
    params: EVENT,
    script: (p) => event(p, ...UNICODE[p.kind]),
  }),
  scenario({
    id: "framing.compressed",
    title: "Compression",
    summary: "The response has a Content-Encoding, whatever the request's Accept-Encoding.",
    correctClient: "Decompresses it, or fails the call at once if it did not offer that encoding.",
    legality: "legal",
    clause: "https://www.rfc-editor.org/rfc/rfc9110#section-8.4",
    stdio: stdioLacks("compression"),
    expects: decompresses("gzip"),
    mayFail: "It need not read a coding that it did not offer.",
    kinds: {
      gzip: { summary: "It is gzip." },
      false_gzip: {
        summary: "It is plain JSON, as from a proxy that unpacked it and kept the header.",
        correctClient: "Fails the call at once, and stays usable.",
        legality: "violation",
        expects: READS_OR_FAILS,
      },
      brotli: { summary: "It is Brotli.", expects: decompresses("br") },
      zstd: { summary: "It is Zstandard.", expects: decompresses("zstd") },
      false_length: {
        summary:
          "It is gzip, and shorter than its Content-Length, as from a proxy that packed it and kept the header.",
        correctClient: "Reads what came, or fails the call at once, and stays usable.",
        legality: "violation",
        clause: "https://www.rfc-editor.org/rfc/rfc9110#section-8.6",
        expects: READS_OR_FAILS,
      },
    },
    params: EVENT,
    script: (p) => event(p, { effect: "frame", encoding: p.kind }),
  }),
  scenario({
    id: "framing.slow_drip",
    title: "A slow drip",
    summary: "The JSON body comes a few bytes at a time.",
    correctClient: "Puts it together, or gives up at a timeout on the whole response.",
    legality: "legal",
    clause: clauses.timeouts,
    stdio: { summary: "The line comes a few bytes at a time." },
    expects: accepts(
      "fails_on_a_body_that_comes_in_pieces",
      "a body that comes in pieces",
      "Read the body to its end before parsing it.",
    ),
    params: {
      chunkBytes: z.int().min(1).max(65_536).default(8).describe("The number of bytes in a chunk."),
      chunkDelayMs: milliseconds.default(100).describe("The pause between chunks."),
      ...EVENT,
    },
    quick: { chunkDelayMs: 10 },
    script: ({ chunkBytes, chunkDelayMs, ...p }) =>
      event(p, { effect: "frame", chunkBytes, chunkDelayMs }),
  }),
];
