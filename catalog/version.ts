import { clauses } from "../core/clauses.ts";
import { LEGACY_REVISIONS, MODERN_REVISION } from "../core/revisions.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import type { Script } from "../worker/script/schema.ts";
import { always, opened, scenario, stdioLacks } from "./define.ts";
import { accepts, CANNOT_CONNECT } from "./expect.ts";
import { mirrored } from "./headers.ts";

const NO_SUCH_REVISION = "2099-01-01";

const unsupported = (supported: string[]): Effect => ({
  effect: "error",
  status: 400,
  code: -32022,
  message: "Unsupported protocol version",
  data: { supported, requested: "{{revision}}" },
});

const OLD_REFUSALS = {
  bad_request: [
    {
      effect: "error",
      status: 400,
      code: -32000,
      message: "Bad Request: Unsupported protocol version",
    },
  ],
  not_found: [{ effect: "reply", status: 404 }],
  rpc_error: [{ effect: "error", code: -32601, message: "Method not found" }],
  foreign_id: [
    { effect: "error", status: 400, code: -32600, message: "Bad Request: Missing session ID" },
    { effect: "edit", set: { "/id": "server-error" } },
  ],
} satisfies Record<string, Effect[]>;

/** 2026-07-28 expects any error of an old server. 2025-06-18 and 2025-11-25 ask for a 400. */
const NOT_A_400 = {
  legality: { modern: "legal", legacy: "violation", "2025-03-26": "unspecified" },
  clause: { ...clauses.eras, modern: "basic/versioning#compatibility-matrix" },
} as const;

const LOCATE = "locate_order";
const takingRegion = (region: object) => ({ type: "object", properties: { region } });

const RENEGOTIATIONS = {
  older: { server: { revisions: ["2025-06-18"], sessions: true } },
  unsupported: {
    server: { revisions: [...LEGACY_REVISIONS] },
    rules: [always({ method: "request", era: "modern" }, unsupported([...LEGACY_REVISIONS]))],
  },
  new_header: {
    server: { extraTools: [{ name: LOCATE, inputSchema: takingRegion({ type: "string" }) }] },
    rules: [
      {
        when: { method: "tools/call", name: LOCATE },
        do: [
          {
            effect: "change",
            what: "add_tool",
            name: LOCATE,
            inputSchema: takingRegion(mirrored("Region")),
            notify: 0,
          },
        ],
      },
    ],
  },
} satisfies Record<string, Script>;

export const versionScenarios = [
  scenario({
    id: "version.legacy_only",
    title: "A legacy server",
    summary:
      "The server knows only legacy revisions, and refuses server/discover as old servers do.",
    correctClient: { should: "If it speaks both eras, falls back to initialize." },
    legality: "legal",
    clause: clauses.eras,
    expects: [
      {
        rule: "falls_back",
        cause: "fails_on_a_legacy_server",
        about: "a legacy server",
        remedy:
          "After falling back, speak the revision that initialize gave, with nothing of the probe's.",
        basis: "should",
      },
      ...CANNOT_CONNECT,
    ],
    needs: "discover",
    kinds: {
      bad_request: {
        stdio: { summary: "The error -32000.", clause: clauses.probing },
        summary: "400 with a JSON-RPC error.",
      },
      not_found: { stdio: stdioLacks("HTTP status"), summary: "404 with no body.", ...NOT_A_400 },
      rpc_error: {
        stdio: { summary: "The error -32601.", legality: "legal", clause: clauses.probing },
        summary: "200 with the error -32601.",
        ...NOT_A_400,
      },
      foreign_id: {
        stdio: {
          summary: "An error whose id is not the request's.",
          legality: "violation",
          clause: clauses.responses,
        },
        summary: "400 with an error whose id is not the request's.",
        legality: { modern: "unspecified", legacy: "violation" },
        clause: { modern: clauses.eras.modern, legacy: clauses.responses },
      },
    },
    script: ({ kind }) => ({
      server: { revisions: [...LEGACY_REVISIONS] },
      rules: [always({ method: "server/discover" }, ...OLD_REFUSALS[kind])],
    }),
  }),
  scenario({
    id: "version.modern_only",
    title: "A modern server",
    summary:
      "The server knows only 2026-07-28. initialize gets 400 with -32022, which names that revision.",
    correctClient: {
      must: "If it speaks 2026-07-28, works.",
      advice: "If not, shows the person which revision the server needs.",
    },
    legality: "legal",
    clause: {
      modern: "basic/versioning#backward-compatibility-with-initialization-based-versions",
      legacy: "basic/lifecycle#error-handling",
    },
    stdio: {
      summary:
        "The server knows only 2026-07-28. initialize gets -32022, which names that revision.",
    },
    expects: [
      ...accepts(
        "fails_on_a_server_of_2026_07_28_alone",
        "a server of 2026-07-28 alone",
        "Send no initialize to a server that has answered server/discover.",
        { modern: "must", legacy: "none" },
      ),
      ...CANNOT_CONNECT,
    ],
    script: () => ({ server: { revisions: [MODERN_REVISION] } }),
    reached: opened,
  }),
  scenario({
    id: "version.unknown",
    title: "An unknown revision",
    summary: `The server offers only ${NO_SUCH_REVISION}, which does not exist.`,
    correctClient: { should: "Stops, and says that they share no revision. It calls no tool." },
    legality: "legal",
    clause: clauses.versions,
    expects: [
      {
        rule: "refuses",
        cause: "trusts_a_revision_that_does_not_exist",
        about: "a revision that does not exist",
        value: "tools/call",
        remedy:
          "Compare the protocolVersion of the answer to initialize with those that the client has, and disconnect if it is none of them.",
        basis: { modern: "none", legacy: "should" },
      },
      ...CANNOT_CONNECT,
    ],
    mayFail: "It has to stop at a revision that it does not speak.",
    script: () => ({
      rules: [
        always({ method: "request", era: "modern" }, unsupported([NO_SUCH_REVISION])),
        always(
          { method: "initialize", era: "legacy" },
          { effect: "edit", set: { "/result/protocolVersion": NO_SUCH_REVISION } },
        ),
      ],
    }),
  }),
  scenario({
    id: "version.renegotiate",
    title: "A server that rejects the client's first offer",
    summary: "The server does not take what the client first sends, and says what it would take.",
    correctClient: {
      should: "Names that revision in each later request, or disconnects if it does not speak it.",
    },
    legality: "legal",
    clause: clauses.versions,
    expects: ["keeps_protocol", ...CANNOT_CONNECT],
    kinds: {
      older: {
        summary: "It answers initialize with 2025-06-18.",
        only: "legacy",
        mayFail: "It need not speak that revision.",
        reached: opened,
      },
      unsupported: {
        summary: "A request of 2026-07-28 gets -32022, with a list of the legacy revisions.",
        correctClient: "Picks one of those, or reports that it cannot go on.",
        clause: `https://modelcontextprotocol.io/specification/${MODERN_REVISION}/${clauses.versions.modern}`,
        needs: "discover",
        expects: [
          {
            rule: "falls_back",
            cause: "fails_on_a_list_of_the_revisions_that_a_server_speaks",
            about: "a list of the revisions that a server speaks",
            remedy:
              "Read data.supported of -32022. Use a revision from that list, or report the list.",
          },
          ...CANNOT_CONNECT,
        ],
      },
      new_header: {
        summary: "A call gets -32020: its tool has gained an x-mcp-header since it was listed.",
        correctClient: { should: "Lists the tools again, and sends the call with the header." },
        clause: "basic/transports/streamable-http#client-behavior",
        stdio: stdioLacks("headers"),
        only: "modern",
        steps: [{ do: "call", calls: [{ tool: LOCATE, arguments: { region: "eu-west-1" } }] }],
        expects: [
          ...accepts(
            "fails_on_a_header_that_its_listing_lacked",
            "a header that its listing lacked",
            "On -32020, list the tools again, and send the call once more.",
            "should",
          ),
          "backs_off",
        ],
      },
    },
    script: ({ kind }) => RENEGOTIATIONS[kind],
  }),
];
