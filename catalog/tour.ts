import { clauses } from "../core/clauses.ts";
import type { JsonObject } from "../core/json.ts";
import type { Script } from "../worker/script/schema.ts";
import { scenario, stdioLacks } from "./define.ts";
import { accepts } from "./expect.ts";

/**
 * The cases of the tour. The first is the control, and the likelier one is to end the conversation,
 * the later it comes. Each strikes one call, and shows something that a model can tell of.
 */
const CASES: [id: string, params?: JsonObject][] = [
  ["baseline"],
  ["errors.tool_error"],
  ["result.quiet_error"],
  ["errors.jsonrpc_error"],
  ["result.empty:structured_only"],
  ["result.empty:empty_content"],
  ["result.both_forms:different"],
  ["result.both_forms:error_details"],
  ["framing.unicode:line_separators"],
  ["framing.unicode:split_characters"],
  ["framing.compressed:gzip"],
  ["framing.slow_drip", { chunkDelayMs: 20 }],
  ["stream.keepalive:comments"],
  ["stream.keepalive:ping_events"],
  ["result.empty:empty_object"],
  ["result.binary:embedded_blob"],
  ["result.rich_content"],
  ["result.large", { bytes: 60_000 }],
  ["http.html_error"],
  ["http.wrong_content_type:html"],
  ["http.denied:bare_403"],
  ["errors.malformed_payload:invalid_json"],
  ["stream.held_open"],
  ["http.accepted_no_answer"],
  ["stream.ends_unanswered:clean"],
  ["errors.connection_close"],
  ["session.expired:not_found"],
];

/** A name says nothing of its fault, so that a model has only the answer to go by. */
const STOPS = CASES.map(([id, params], place) => ({
  tool: `sample_${String(place + 1).padStart(2, "0")}`,
  case: id,
  params,
}));

const STRUCTURED = {
  content: [{ type: "text", text: "The sample is ready." }],
  structuredContent: { ready: true },
};

/** `scriptOf` gives the script of one of the other cases. */
export const tourOf = (scriptOf: (id: string, params: JsonObject) => Script) =>
  scenario({
    id: "tour",
    title: "A tour of many cases",
    summary: `For a client with no command line: a tool for each of ${STOPS.length} cases, and a report tool that leads a model through them.`,
    correctClient: {
      advice: "Connects, and lists the tools.",
      unchecked: "It does in each what that case says. The tour has its own report on that.",
    },
    legality: "unspecified",
    clause: clauses.calling,
    stdio: stdioLacks("use for it: sweep a client that can start a process"),
    expects: accepts(
      "fails_on_a_list_of_many_tools",
      "a list of many tools",
      "Offer every tool that the server lists.",
    ),
    steps: [{ do: "call", calls: [{ tool: "report", arguments: {} }] }],
    stops: STOPS.map(({ params: _, ...stop }) => stop),
    script() {
      const stops = STOPS.map(({ tool, case: id, params }) => ({
        name: tool,
        ...(id === "baseline" ? {} : scriptOf(id, { ...params, tool })),
      }));
      const samples = stops.map(({ name, server }) => ({
        name,
        description: "Gives a sample. It changes nothing.",
        ...(server?.structured && { result: STRUCTURED }),
      }));
      return {
        server: {
          sessions: true,
          markers: true,
          tools: [],
          extraTools: [{ name: "report", use: "report" }, ...samples],
        },
        rules: stops.flatMap(({ rules = [] }) => rules),
      };
    },
    reached: ({ calls }) => calls > 0,
  });
