import * as z from "zod";
import { parseKeepingDigits } from "../../core/numbers.ts";
import type { DriverHello, Plan, Step, StepOutcome, StepReport } from "../../driver/plan.ts";
import { jsonOrText } from "../params.ts";
import { clip } from "../terminal.ts";

const MAX_ERROR_CHARACTERS = 500;
/** A client's own output may stand before a driver's line, with no newline between them. */
const OWN_LINE = /\{\s*"misfire"\s*:\s*"(driver|step|ready)"/;
const OUTCOMES = ["success", "tool_error", "error", "hang", "crash", "unsupported"] as const;

/** Many languages write null for a field that is absent. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema.nullish().transform((value) => value ?? undefined);

const lineSchema = z.discriminatedUnion("misfire", [
  z.object({
    misfire: z.literal("driver"),
    members: z.array(z.string()),
    reusable: optional(z.boolean()),
  }),
  z.object({ misfire: z.literal("ready"), exit: z.int() }),
  z.object({
    misfire: z.literal("step"),
    step: z.int().min(0),
    call: optional(z.int().min(0)),
    outcome: z.enum(OUTCOMES),
    startedAt: z.number(),
    durationMs: z.number(),
    stalledMs: optional(z.number()),
    names: optional(z.array(z.string())),
    result: z.unknown().optional(),
    error: optional(z.string()),
  }),
]);

/** A step as reports keep it: with no result, which may be of many megabytes. */
export interface StepSummary {
  do: Step["do"];
  tool?: string;
  outcome: StepOutcome;
  /** In milliseconds since 1970. */
  startedAt: number;
  durationMs: number;
  /** How many names a list gave. */
  listed?: number;
  /** Of an agent's call: the start of what the model was told. */
  told?: string;
  error?: string;
}

/** Picks a driver's lines out of all that a client prints. It keeps one for each step or call. */
export class DriverReport {
  hello: DriverHello | undefined;
  /** The code that it would have exited with, once it waits for another case instead. */
  ready: number | undefined;
  /** What is wrong with the first of the driver's lines that could not be read. */
  flaw: string | undefined;
  readonly #plan: Plan | undefined;
  readonly #steps = new Map<string, StepReport>();

  constructor(plan: Plan | undefined) {
    this.#plan = plan;
  }

  /** Whether the line was the driver's. */
  take(line: string): boolean {
    if (!line.includes('"misfire"')) return false;
    const start = line.search(OWN_LINE);
    const value = jsonOrText(line.slice(Math.max(0, start)), parseKeepingDigits);
    if (start === -1 && !["driver", "step", "ready"].includes(Object(value).misfire)) return false;

    const { data, error } = lineSchema.safeParse(value);
    if (!data) {
      const [field] = error.issues[0]?.path ?? [];
      const cause = field ? `has no valid "${String(field)}"` : "is not one whole JSON object";
      this.flaw ??= `A line of the driver ${cause}.`;
    } else if (data.misfire === "driver") this.hello = data;
    else if (data.misfire === "ready") this.ready = data.exit;
    else this.#keep(data);
    return true;
  }

  steps(): StepReport[] {
    return [...this.#steps.values()];
  }

  summaries(): StepSummary[] {
    return summarizeSteps(this.#plan, this.steps());
  }

  #keep(report: StepReport) {
    const { step, call = 0 } = report;
    const planned = this.#plan?.steps[step];
    const places = planned?.do === "call" ? planned.calls.length : 1;
    if (planned && call < places) this.#steps.set(`${step}.${call}`, report);
    else this.flaw ??= `The driver reported step ${step}, which MISFIRE_PLAN does not have.`;
  }
}

export function summarizeSteps(plan: Plan | undefined, reports: StepReport[]): StepSummary[] {
  return reports.flatMap(({ step, call = 0, names, error, result, misfire, ...rest }) => {
    const planned = plan?.steps[step];
    if (!planned) return [];
    return {
      do: planned.do,
      ...(planned.do === "call" && { tool: planned.calls[call]?.tool }),
      ...rest,
      ...(names && { listed: names.length }),
      ...(error && { error: clip(error, MAX_ERROR_CHARACTERS) }),
    };
  });
}

/** The longest that a driver can take over a plan, if its client hangs at every step. */
export const longestMs = ({ steps, patienceMs }: Plan) =>
  steps.reduce((sum, step) => sum + (step.do === "pause" ? step.ms : patienceMs), 0);
