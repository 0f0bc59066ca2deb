import { MINUTE_MS } from "../core/limits.ts";
import { call, pause } from "../core/plan.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, scenario, wasRead } from "./define.ts";
import { accepts } from "./expect.ts";
import { failuresOf } from "./read-failures.ts";
import { PNG } from "./rich-content.ts";

const read = (uri: string) => ({ do: "readResource" as const, uri });

const FOLDER = {
  uri: "test://resources/folder",
  name: "folder",
  contents: [
    { uri: "test://resources/folder/notes.md", mimeType: "text/markdown", text: "# Notes" },
    { uri: "test://resources/folder/logo.png", mimeType: "image/png", blob: PNG },
    { uri: "test://resources/folder/data.json", mimeType: "application/json", text: '{"rows":2}' },
    { uri: "test://resources/folder/untyped", text: "It has no MIME type." },
  ],
};

/** Its first bytes are not UTF-8. */
const FILE = {
  uri: "test://resources/file",
  name: "file",
  contents: [{ mimeType: "application/octet-stream", blob: "//79/A+/{{fill:200000}}AAAA" }],
};

/** URL parsers add a slash, fold case, resolve dots, change escapes, or look for a host. */
const ODD_URIS = [
  "file://Reports",
  "test://Tickets/open/../7",
  "file:///Q1%20%2f%7Eplan.txt?v=1+2#top",
  "urn:example:A1",
];

const RESOURCES = {
  several: [FOLDER],
  binary: [FILE],
  odd_uris: ODD_URIS.map((uri, n) => ({
    uri,
    name: `odd_${n}`,
    contents: [{ text: `Resource ${n}.` }],
  })),
};

const reading = (kind: keyof typeof RESOURCES) => ({
  steps: RESOURCES[kind].flatMap(({ uri }) => [pause(50), read(uri)]),
});

const takes = (cause: string, about: string, remedy: string) => [
  ...accepts(cause, about, remedy),
  "passes_content" as const,
];

const EITHER_FORM = "Go through all of contents, and take each item's text or its blob.";

const STATUS = { uri: "test://resources/status", name: "status" };
const COUNTER = { ...STATUS, contents: [{ text: "Tools have been called {{invocation}} times." }] };

const CHANGES = {
  announced: {
    server: {
      extraResources: [COUNTER],
      sessions: true,
      cache: { ttlMs: MINUTE_MS },
      capabilities: { tools: {}, resources: { subscribe: true }, prompts: {} },
    },
    rules: [
      always(
        { method: "tools/call" },
        {
          effect: "inject",
          on: "listen",
          message: { method: "notifications/resources/updated", params: { uri: STATUS.uri } },
        },
      ),
    ],
  },
  unannounced: { server: { extraResources: [COUNTER] } },
} satisfies Record<string, Script>;

const READING = "server/resources#reading-resources";

export const resourceScenarios = [
  scenario({
    id: "resources.contents",
    title: "Resources of other shapes",
    summary: "A resource is something other than one plain text.",
    correctClient: "Passes on each item of its contents, and keeps each field.",
    legality: "legal",
    clause: READING,
    expects: [],
    needs: "readResource",
    kinds: {
      several: {
        summary: "One read gives three texts and an image, each with a URI of its own.",
        expects: [
          ...takes(
            "fails_on_a_resource_with_several_contents",
            "a resource with several contents",
            EITHER_FORM,
          ),
          "keeps_fields",
        ],
        ...reading("several"),
      },
      binary: {
        summary: "It is 150 KB of bytes that are not text.",
        expects: [
          ...takes("fails_on_a_binary_resource", "a binary resource", EITHER_FORM),
          "keeps_fields",
        ],
        ...reading("binary"),
      },
      odd_uris: {
        summary: "Four resources have URIs that a URL parser would change.",
        correctClient: "Sends each URI as it was given, and passes on that resource.",
        expects: [
          "sends_as_given",
          ...takes(
            "fails_on_an_odd_uri",
            "a resource with an odd URI",
            "Keep a resource's URI as a string.",
          ),
        ],
        ...reading("odd_uris"),
      },
    },
    script: ({ kind }) => ({ server: { extraResources: RESOURCES[kind] } }),
    reached: wasRead,
  }),
  failuresOf({
    id: "resources.fails",
    title: "A resource that cannot be read",
    server: { extraResources: [COUNTER] },
    request: read(STATUS.uri),
    clause: "server/resources#error-handling",
    error: (era) => ({
      code: era === "modern" ? -32602 : -32002,
      message: "Resource not found",
      data: { uri: STATUS.uri },
    }),
  }),
  scenario({
    id: "resources.changed",
    title: "A resource that changes",
    summary: "Each tool call changes a resource.",
    correctClient:
      "Gives the new contents, unless it did not subscribe and the old ones are still fresh.",
    legality: "legal",
    clause: "server/resources#subscriptions",
    expects: [
      "reads_again",
      ...accepts(
        "fails_on_a_resource_that_changes",
        "a resource that changes",
        "Take notifications/resources/updated at any time, or pass it over.",
      ),
    ],
    steps: [read(STATUS.uri), pause(300), call("first"), pause(500), read(STATUS.uri)],
    needs: "readResource",
    kinds: {
      announced: {
        summary:
          "It is good for a minute, and resources/updated says that it has changed. A legacy client gets that even if it did not subscribe.",
      },
      unannounced: {
        summary: "Its ttlMs is 0, and nobody is told that it has changed.",
        correctClient: { should: "Gives the new contents, since the old ones were stale at once." },
        clause: "server/utilities/caching#time-to-live-ttl-field",
        expects: [{ rule: "reads_again", basis: "should" }],
        only: "modern",
      },
    },
    script: ({ kind }) => CHANGES[kind],
    reached: ({ calls, reads }) => calls > 0 && reads > 0,
  }),
];
