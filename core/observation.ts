import * as z from "zod";
import { markerSchema } from "./marker.ts";

export const OUTCOMES = [
  "pending",
  "result",
  "tool_error",
  "rpc_error",
  "input_required",
  "accepted",
  "http_error",
  "malformed",
  "no_answer",
  "refused",
] as const;

export const PHASES = [
  "server_discover",
  "initialize",
  "client_initialized",
  "discovery",
  "tool_execution",
  "resource_read",
  "prompt_get",
  "notification",
  "listen",
  "auth",
  "protocol",
  "malformed",
  "process",
] as const;

export const CATEGORIES = ["tools", "resources", "prompts", "protocol"] as const;

export const observationSchema = z.object({
  id: z.string(),
  runId: z.string(),
  seq: z.int().describe("The order of arrival in the account."),
  at: z.iso.datetime(),
  email: z.string(),
  caller: z.string().nullable(),
  scenario: z.string(),
  httpMethod: z.string().describe('"stdio" for what came through a process.'),
  method: z.string().nullable(),
  name: z.string().nullable(),
  rpcId: z.union([z.string(), z.int()]).nullable(),
  revision: z.string().nullable(),
  phase: z.enum(PHASES),
  category: z.enum(CATEGORIES),
  headers: z.record(z.string(), z.string()),
  params: z.record(z.string(), z.unknown()).nullable(),
  status: z.int().nullable(),
  outcome: z.enum(OUTCOMES),
  errorCode: z.number().nullable(),
  faults: z.array(z.string()),
  durationMs: z.int().nullable().describe("Null while the request is open."),
  cancelled: z.boolean().describe("The client gave up on it."),
  executed: z.boolean().nullable().describe("Whether a tool ran. Null in a row of format 1."),
  retryOf: z.int().nullable().describe("The seq of the request that this one repeats."),
  retryGapMs: z.int().nullable().describe("From that request's failure, or the giving up on it."),
  mistakes: z.array(z.string()).describe("The codes of the rules that the request broke."),
  markers: z.array(markerSchema).describe("Those in the response, in a run that has markers."),
});

export type Observation = z.infer<typeof observationSchema>;
export type Outcome = Observation["outcome"];
export type Phase = Observation["phase"];

/** What the live feed can say has changed, beside a row. */
export type Change = "runs" | "scripts" | "tokens" | "record";

/** An observation as it is stored. The email stays with the account, and out of D1. */
export type Row = Omit<Observation, "id" | "at" | "email"> & { at: number };

export const present = ({ runId, seq, at, ...rest }: Row, email: string): Observation => ({
  id: `${runId}-${seq}`,
  runId,
  seq,
  at: new Date(at).toISOString(),
  email,
  ...rest,
});
