/** The server's side of an attempt, as far as the judge reads it. */

import type { Transport } from "../core/codes.ts";
import type { Facts } from "../core/facts.ts";
import type { JsonObject } from "../core/json.ts";
import type { Row } from "./rows.ts";

export interface ScriptedTool {
  name: string;
  outputSchema?: JsonObject | null | undefined;
  annotations?: JsonObject | null | undefined;
  result?: JsonObject | undefined;
}

export interface Script {
  server?: {
    tools?: ScriptedTool[];
    extraTools?: ScriptedTool[];
    extraResources?: { uri: string; contents: JsonObject[] }[];
    extraPrompts?: { name: string; messages: JsonObject[] }[];
    instructions?: string;
    capabilities?: JsonObject;
    upstream?: boolean;
    markers?: boolean;
    fields?: JsonObject;
    paging?: { facet: string; totalItems: number };
    cache?: { ttlMs: number };
    tasks?: { questions?: unknown[] };
    sse?: object;
    oauth?: { accessTokenSeconds?: number };
  };
  rules?: { when?: { method?: string }; do: JsonObject[] }[];
}

export interface Run {
  id: string;
  scenario: string;
  script: Script;
  current: boolean;
  createdAt: string;
  endedAt: string | null;
  reached: boolean;
  facts: Facts;
}

export interface RunRecord {
  run: Run;
  /** All of the run's, oldest first. */
  rows: Row[];
  /** By default stdio, if a process was started. */
  transport?: Transport | undefined;
}

/** The user's own server failed by itself, so the client saw a failure that is not part of the case. */
export const upstreamFailed = ({ run, rows }: RunRecord): boolean =>
  run.script.server?.upstream === true &&
  rows.some(({ outcome, status }) => outcome === "refused" && (status === 502 || status === 504));

export const UPSTREAM_FAILED =
  "The upstream died, timed out or could not be reached, so the client saw a failure that is not part of the case. Fix that, and run it again.";
