import { LEGACY_REVISIONS, MODERN_REVISION } from "../protocol/revisions.ts";
import type { Facts } from "../record/facts.ts";
import type { Effect } from "../script/effects/index.ts";
import { clauses } from "./clauses.ts";
import { always, scenario } from "./define.ts";

const NO_SUCH_REVISION = "2099-01-01";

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

/** Since 2025-06-18, a revision that the server does not know must get 400. */
const NOT_A_400 = {
  modern: "unspecified",
  legacy: "violation",
  "2025-03-26": "unspecified",
} as const;

const opened = ({ handshakes, calls }: Facts) => handshakes + calls > 0;

export const versionScenarios = [
  scenario({
    id: "version.legacy_only",
    title: "A legacy server",
    summary:
      "The server knows only legacy revisions, and refuses server/discover as old servers do.",
    correctClient: "Falls back to initialize.",
    legality: "legal",
    clause: clauses.eras,
    kinds: {
      bad_request: { summary: "400 with a JSON-RPC error." },
      not_found: { summary: "404 with no body.", legality: NOT_A_400 },
      rpc_error: { summary: "200 with the error -32601.", legality: NOT_A_400 },
      foreign_id: {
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
    correctClient: "Speaks 2026-07-28, or shows the person which revision the server needs.",
    legality: { modern: "legal", legacy: "unspecified" },
    clause: {
      ...clauses.versions,
      modern: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    },
    script: () => ({ server: { revisions: [MODERN_REVISION] } }),
    reached: opened,
  }),
  scenario({
    id: "version.unknown",
    title: "An unknown revision",
    summary: `The server offers only ${NO_SUCH_REVISION}, which does not exist.`,
    correctClient: "Stops, and says that they share no revision. It calls no tool.",
    legality: "legal",
    clause: clauses.versions,
    script: () => ({
      rules: [
        always(
          { method: "request", era: "modern" },
          {
            effect: "error",
            status: 400,
            code: -32022,
            message: "Unsupported protocol version",
            data: { supported: [NO_SUCH_REVISION], requested: "{{revision}}" },
          },
        ),
        always(
          { method: "initialize", era: "legacy" },
          { effect: "edit", set: { "/result/protocolVersion": NO_SUCH_REVISION } },
        ),
      ],
    }),
  }),
];
