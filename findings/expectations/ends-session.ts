import { clauses } from "../../core/clauses.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";

const LEAVES_SESSION: FindingText = {
  cause: "leaves_session",
  severity: "low",
  title: "Does not end its session",
  why: "The server keeps the session, and all that it holds for it, until it expires.",
  remedy: "When closing, send a DELETE with the session id. Ignore a 405.",
};

export const endsSession: Expectation = {
  says: "Sends a DELETE for its session when it closes",
  code: "leak",
  basis: "should",
  clause: clauses.sessions,
  needs: ["close"],
  check({ rows, run, steps }) {
    if (rows.some(({ httpMethod }) => httpMethod === "DELETE")) return met();
    if (run.current)
      return unknown("A gateway's session outlives its clients, so a leak cannot be seen.");
    if (!steps.some((step) => step.do === "close" && step.outcome === "success")) return undefined;
    const evidence = "The client closed, and sent no DELETE for its session.";
    return broken(LEAVES_SESSION, evidence, { step: steps.at(-1) });
  },
};
