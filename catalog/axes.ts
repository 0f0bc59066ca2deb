/** The ways in which a correct server may differ from the usual one. docs/mixes.md explains them. */

import { LEGACY_REVISIONS } from "../core/revisions.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Framing } from "../worker/script/framing.ts";
import type { Rule, Script } from "../worker/script/schema.ts";
import { always } from "./define.ts";

export interface Value extends Pick<Script, "server" | "rules"> {
  /** What the client meets. It reads after "Fails on". */
  about: string;
  /** Names the defect in a finding's cause. Values that one fix would cover share it. */
  topic?: string;
  remedy?: string;
  /** How every answer is written. */
  frame?: Framing;
  /** The values that it cannot do without, and one that it cannot go with. */
  requires?: string[];
  excludes?: string;
  /** The case that has it alone. A client that fails there is not given it in a mix. */
  control?: string;
  /** stdio has no place for it. */
  httpOnly?: true;
}

/** An axis has one of its values at a time, or none, which is the usual behaviour. */
const axis = (shared: Partial<Value>, values: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(Object.entries(values).map(([name, own]) => [name, { ...shared, ...own }]));

export const EVENTS = {
  topic: "valid_server_sent_events",
  remedy:
    "Parse the stream by the HTML standard: UTF-8 in chunks that end anywhere, lines that end in CR, LF or both and nothing else, comments, and many data lines. Skip events with empty data or another name than message.",
  httpOnly: true,
} as const;

/** `kind` is that of `framing.sse`, if it has the dialect alone. */
const dialect = (which: string, frame: Framing, kind?: string): Value => ({
  ...EVENTS,
  about: `server-sent events ${which}`,
  frame,
  requires: ["sse"],
  ...(kind && { control: `framing.sse:${kind}` }),
});

const compressed = (name: string, encoding: Framing["encoding"]): Value => ({
  about: `${name} compression that the client offered`,
  frame: { encoding, ifOffered: true },
});

const typed = (typeParameters: string): Value => ({
  about: `a Content-Type that ends in '${typeParameters}'`,
  frame: { typeParameters },
});

const ANY_JSON = { remedy: "Read each message with a JSON parser, and not by its text." };
const ANY_FIELDS = {
  remedy: "Require only the fields that the schema does, and ignore unknown ones.",
};

export const WIDE_TEXT = "é € 漢 🔥";

const setting = (set: Record<string, unknown>): Effect => ({ effect: "edit", set });

/** Sets fields in the opening, on each tool of a list, and in the first call's result. */
const adding = (fields: Record<"open" | "tool" | "result", Record<string, unknown>>): Rule[] => {
  const under = (base: string, set: object) =>
    setting(Object.fromEntries(Object.entries(set).map(([key, it]) => [`${base}/${key}`, it])));
  return [
    always({ method: "open" }, under("/result", fields.open)),
    always({ method: "tools/list" }, under("/result/tools/*", fields.tool)),
    { when: { method: "tools/call" }, do: [under("/result", fields.result)] },
  ];
};

const UNKNOWN = { nested: [1, null, { id: "not the request's" }] };
const STEADY = { listChanged: false };
const META = "_meta/com.example~1trace";

/** The first call gets a result, so a plan meets both. */
const onSecondCall = (effect: Effect): Rule[] => [
  { when: { method: "tools/call", nth: 2 }, do: [effect] },
];

export const AXES: Record<string, Record<string, Value>> = {
  body: axis(EVENTS, { sse: { about: "server-sent events", frame: { as: "sse" } } }),
  transfer: axis(
    {
      remedy:
        "Leave the body's length and chunks to an HTTP library, and read on until a message is whole.",
    },
    {
      chunked: {
        about: "JSON with no Content-Length",
        frame: { length: false },
        excludes: "sse",
        httpOnly: true,
      },
      sse_length: {
        about: "server-sent events with a Content-Length",
        frame: { length: true },
        requires: ["sse"],
        httpOnly: true,
      },
      split: {
        about: "pieces that end inside lines, line ends and characters",
        frame: {
          length: false,
          chunkBytes: 127,
          chunkDelayMs: 1,
          splitCharacters: true,
          splitLineEnds: true,
        },
      },
    },
  ),
  compression: axis(
    {
      topic: "compression_that_it_offered",
      remedy:
        "List in Accept-Encoding only the codings that the client decodes, in JSON and in streams.",
      httpOnly: true,
    },
    {
      gzip: compressed("gzip", "gzip"),
      deflate: compressed("deflate", "deflate"),
      brotli: compressed("Brotli", "brotli"),
      zstd: compressed("Zstandard", "zstd"),
    },
  ),
  contentType: axis(
    {
      topic: "a_content_type_spelt_otherwise",
      remedy: "Compare only the part of Content-Type before any semicolon, and ignore its case.",
      httpOnly: true,
    },
    {
      charset: typed("; charset=utf-8"),
      tight_charset: typed(";charset=UTF-8"),
      quoted_charset: typed('; charset="utf-8"'),
      capitals: { about: "a Content-Type with capital letters", frame: { typeInCapitals: true } },
    },
  ),
  lineEnds: {
    crlf: dialect("whose lines end with CR LF", { lineEnding: "crlf" }, "crlf"),
    cr: dialect("whose lines end with CR alone", { lineEnding: "cr" }, "cr"),
  },
  eventLines: {
    comments: dialect("with comment lines", { comments: true }, "comments"),
    data_only: dialect("with no event line", { event: null }, "data_only"),
    data_first: dialect("whose data comes before their other lines", { dataFirst: true }),
    no_space: dialect("with no space after the colon", { noSpace: true }),
  },
  eventIds: { ids: dialect("with ids", { ids: true }) },
  streamStart: {
    retry: dialect("with a retry field", { retryMs: 1000 }, "retry_field"),
    bom: dialect("after a byte order mark", { byteOrderMark: true }),
    // Only 2025-11-25 provides for it.
    priming: {
      ...dialect("with empty data", { priming: true }, "priming_event"),
      requires: ["sse", "legacy"],
    },
  },
  progress: {
    progress: {
      about: "a progress notification before the result",
      remedy: "Read the stream on to the message that has the request's id.",
      requires: ["sse"],
      httpOnly: true,
      rules: [
        always(
          { method: "tools/call" },
          {
            effect: "inject",
            message: {
              method: "notifications/progress",
              params: { progressToken: "{{progressToken}}", progress: 1 },
            },
          },
        ),
      ],
    },
  },
  whiteSpace: axis(
    { ...ANY_JSON, topic: "white_space_in_json" },
    {
      spaces: { about: "JSON with white space in and around it", frame: { spaces: true } },
      indented: {
        about: "JSON on many lines",
        frame: { multiline: true },
        excludes: "sse",
        httpOnly: true,
      },
      multiline: dialect("with many data lines", { multiline: true }, "multiline_data"),
    },
  ),
  keyOrder: axis(ANY_JSON, {
    reversed_keys: { about: "JSON keys in another order", frame: { reverseKeys: true } },
  }),
  escapes: axis(ANY_JSON, {
    escapes: { about: "escapes in JSON strings", frame: { escapes: true } },
  }),
  text: {
    unicode: {
      about: "characters outside ASCII",
      remedy: "Decode every body as UTF-8, across chunks, and join escaped surrogate pairs.",
      rules: [
        always({ method: "tools/list" }, setting({ "/result/tools/*/title": WIDE_TEXT })),
        { when: { method: "tools/call" }, do: [{ effect: "edit", fields: { text: WIDE_TEXT } }] },
      ],
    },
  },
  unknownFields: axis(ANY_FIELDS, {
    unknown_fields: {
      about: "fields that the client does not know",
      rules: adding({
        open: { vendor: UNKNOWN, "capabilities/tools/vendor": true },
        tool: { vendor: UNKNOWN },
        result: { vendor: UNKNOWN, "content/*/vendor": UNKNOWN },
      }),
    },
  }),
  meta: axis(ANY_FIELDS, {
    meta: {
      about: "_meta on results, tools and content",
      rules: adding({
        open: { [META]: 1 },
        tool: { [META]: 1 },
        result: { [META]: 1, [`content/*/${META}`]: 1 },
      }),
    },
    long_message: {
      about: "a message of more than 64 KiB",
      remedy: "Raise the limit on the length of a line or a body to many megabytes.",
      // In such small pieces it would take seconds.
      excludes: "split",
      rules: [
        {
          when: { method: "tools/call" },
          do: [setting({ [`/result/${META}`]: "{{fill:70000}}" })],
        },
      ],
    },
  }),
  optionalFields: axis(ANY_FIELDS, {
    optional_fields: {
      about: "optional fields, such as instructions, annotations and isError: false",
      rules: adding({
        open: { instructions: "Call any tool.", "capabilities/experimental": {} },
        tool: { "annotations/title": "A tool", icons: [] },
        result: {
          isError: false,
          "content/*/annotations": { audience: ["user", "assistant"], priority: 0.5 },
        },
      }),
    },
    no_description: {
      about: "tools with no description",
      rules: [
        always(
          { method: "tools/list" },
          { effect: "edit", remove: ["/result/tools/*/description"] },
        ),
      ],
    },
  }),
  error: axis(
    { remedy: "Read an error in every form in which a result is read." },
    {
      rpc_error: {
        about: "a JSON-RPC error",
        control: "errors.jsonrpc_error",
        rules: onSecondCall({ effect: "error", message: "The second call fails." }),
      },
      tool_error: {
        about: "a tool's error",
        control: "errors.tool_error",
        rules: onSecondCall(setting({ "/result/isError": true })),
      },
    },
  ),
  era: {
    legacy: {
      about: "a server of the legacy era",
      server: { revisions: [...LEGACY_REVISIONS] },
      control: "mixed:legacy",
    },
  },
  session: {
    session: {
      about: "a session",
      server: { sessions: true },
      requires: ["legacy"],
      control: "session.healthy",
      httpOnly: true,
    },
  },
  listening: {
    no_listening: {
      about: "a server with no listening stream",
      remedy:
        "Listen only for what the server's capabilities offer, and take a 405 for the GET as final.",
      server: { capabilities: { tools: STEADY, resources: STEADY, prompts: STEADY } },
      rules: [always({ method: "listen", era: "legacy" }, { effect: "reply", status: 405 })],
    },
  },
  paging: {
    paging: {
      about: "a list in pages",
      server: { paging: { facet: "tools", totalItems: 4, pageSize: 2 } },
      control: "catalog.pagination:none",
    },
  },
  output: { output_schema: { about: "tools with an output schema", server: { structured: true } } },
  cache: {
    cache: {
      about: "lists that may be cached",
      server: { cache: { ttlMs: 60_000 } },
      excludes: "legacy",
    },
  },
  auth: {
    oauth: { about: "OAuth", server: { oauth: {} }, control: "oauth.healthy", httpOnly: true },
  },
};

export const VALUES: Map<string, Value & { axis: string }> = new Map(
  Object.entries(AXES).flatMap(([axis, values]) =>
    Object.entries(values).map(([name, value]) => [name, { ...value, axis }] as const),
  ),
);

/** The values with those that they require. */
export const withRequired = (names: string[]): string[] => [
  ...new Set(names.flatMap((name) => [...(VALUES.get(name)?.requires ?? []), name])),
];

/** Two of the values that cannot go together, if there are such. */
export const clashIn = (names: string[]): string[] | undefined =>
  names
    .flatMap((one) => names.map((other) => [one, other] as const))
    .map(([one, other]) => ({ pair: [one, other], a: VALUES.get(one), b: VALUES.get(other) }))
    .find(({ pair, a, b }) => a && a !== b && (a.axis === b?.axis || a.excludes === pair[1]))?.pair;
