import { clauses } from "../../findings/clauses.ts";
import { LEGACY_REVISIONS, MODERN_REVISION } from "../protocol/revisions.ts";
import type { Facts } from "../record/facts.ts";
import type { Effect } from "../script/effects/index.ts";
import { always, scenario, stdioLacks } from "./define.ts";
import { accepts, GIVES_UP } from "./expect.ts";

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

/** 2026-07-28 expects any error of an old server. 2025-06-18 and 2025-11-25 ask for a 400. */
const NOT_A_400 = {
  legality: { modern: "legal", legacy: "violation", "2025-03-26": "unspecified" },
  clause: { ...clauses.eras, modern: "basic/versioning#compatibility-matrix" },
} as const;

const opened = ({ handshakes, calls }: Facts) => handshakes + calls > 0;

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
        about: "a legacy server",
        remedy:
          "After falling back, speak the revision that initialize gave, with nothing of the probe's.",
        basis: "should",
      },
      ...GIVES_UP,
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
        "a server of 2026-07-28 alone",
        "Send no initialize to a server that has answered server/discover.",
        { modern: "must", legacy: "none" },
      ),
      ...GIVES_UP,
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
        about: "a revision that does not exist",
        value: "tools/call",
        remedy:
          "Compare the protocolVersion of the answer to initialize with those that the client has, and disconnect if it is none of them.",
        basis: { modern: "none", legacy: "should" },
      },
      ...GIVES_UP,
    ],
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
