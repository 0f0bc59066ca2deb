/** The failures that reading a resource and getting a prompt share. */

import { clauses } from "../core/clauses.ts";
import type { JsonObject } from "../core/json.ts";
import { METHODS, type Request, recovery } from "../core/plan.ts";
import { ERAS, type Era } from "../core/revisions.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { milliseconds } from "../worker/script/fields.ts";
import type { Script } from "../worker/script/schema.ts";
import { type Scenario, scenario, stdioLacks } from "./define.ts";
import { FAILS } from "./expect.ts";

interface Subject extends Pick<Scenario, "id" | "title" | "clause"> {
  server: Script["server"];
  request: Request & { do: "readResource" | "getPrompt" };
  error(era: Era): { code: number; message: string; data: JsonObject };
}

export function failuresOf({ server, request, error, ...about }: Subject): Scenario {
  const method = METHODS[request.do];
  const once = (...effects: Effect[]) => [{ when: { method }, do: effects }];
  return scenario({
    ...about,
    summary: `The first ${method} fails. Later ones work.`,
    correctClient: "Reports the failure at once or sends the request again, and stays usable.",
    legality: "legal",
    expects: FAILS,
    steps: [request, ...recovery(request)],
    needs: request.do,
    kinds: {
      error: {
        summary: "It gets a JSON-RPC error with data.",
        correctClient:
          "Reports the error with its code and message, keeps its data, and stays usable.",
        expects: [...FAILS, "explains", "keeps_fields"],
      },
      lost: {
        summary: "Its stream ends with no response.",
        clause: clauses.streams,
        stdio: stdioLacks("stream of a request's own that could end"),
      },
      stalls: {
        summary: "It gets nothing for a long time.",
        correctClient: { should: "Gives up at its timeout, and cancels.", advice: "Stays usable." },
        clause: clauses.timeouts,
        expects: ["times_out", "cancels", "reports_failure", "recovers"],
      },
    },
    params: { stallMs: milliseconds.default(60_000).describe("How long it stalls, in that kind.") },
    stalls: "stallMs",
    script: ({ kind, stallMs: ms }) => ({
      server,
      rules: {
        error: ERAS.map((era) => ({
          when: { method, era },
          do: [{ effect: "error" as const, ...error(era) }],
        })),
        lost: once({ effect: "frame", as: "sse" }, { effect: "cut", at: "headers", how: "end" }),
        stalls: once({ effect: "wait", ms }),
      }[kind],
    }),
  });
}
