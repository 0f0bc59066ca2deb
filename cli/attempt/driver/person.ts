/** Plays the person whom a client turns to, so that no driver has to fill in a form or be a browser. */

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { STALL_MARGIN_MS } from "../../../core/plan.ts";
import type { Reply } from "../../../driver/protocol.ts";
import { describeError } from "../../errors.ts";
import type { Job } from "../launcher.ts";
import type { Question } from "./lines.ts";

const PAGE_TIMEOUT_MS = 30_000;

const choices = z.array(z.object({ const: z.unknown() })).optional();
const itemSchema = z.object({
  type: z.unknown().optional(),
  default: z.unknown().optional(),
  minimum: z.number().nullish(),
  enum: z.array(z.unknown()).nullish(),
  oneOf: choices.nullable(),
  anyOf: choices.nullable(),
});
const fieldSchema = itemSchema.extend({ items: itemSchema.nullish() });
const formSchema = z.object({
  requestedSchema: z.object({ properties: z.record(z.string(), fieldSchema).nullish() }).nullish(),
});

export async function replyTo({ form, browse }: Question, job: Job): Promise<Reply> {
  const { slowPerson, timeoutMs } = job.plan;
  if (slowPerson && browse === undefined)
    await sleep(timeoutMs + STALL_MARGIN_MS, undefined, { ref: false });
  try {
    return { result: browse === undefined ? fillIn(form) : await signIn(browse, job.url) };
  } catch (error) {
    return { error: describeError(error) };
  }
}

/** A field with a default is left alone, for the library to fill. */
function fillIn(form: unknown) {
  const { data, error } = formSchema.safeParse(form);
  if (error) throw new Error(`Nobody could fill in this form: ${z.prettifyError(error)}`);
  // The person is sent to a page, and there is nothing to fill in.
  if (!data.requestedSchema) return { action: "accept" };
  const values = Object.entries(data.requestedSchema.properties ?? {})
    .filter(([, field]) => field.default === undefined || field.default === null)
    .map(([name, field]) => [name, valueFor(field)]);
  return { action: "accept", content: Object.fromEntries(values) };
}

function valueFor(field: z.output<typeof fieldSchema>): unknown {
  if (field.type === "array") return [valueFor(field.items ?? {})];
  if (field.type === "boolean") return true;
  if (field.type === "number" || field.type === "integer") return field.minimum ?? 1;
  return field.enum?.[0] ?? (field.oneOf ?? field.anyOf)?.[0]?.const ?? "yes";
}

/** Misfire approves a loopback redirect URI at once, so signing in is one request. */
async function signIn(page: string, runUrl: string) {
  const { origin } = new URL(page);
  if (origin !== new URL(runUrl).origin)
    throw new Error(`Misfire opens only its own pages, and this one is at ${origin}`);
  const signal = AbortSignal.timeout(PAGE_TIMEOUT_MS);
  const { status, headers, body } = await fetch(page, { redirect: "manual", signal });
  await body?.cancel();
  const url = headers.get("location");
  if (url === null) throw new Error(`The authorization endpoint answered ${status}`);
  const { error, code, state, iss } = Object.fromEntries(new URL(url).searchParams);
  if (error !== undefined) throw new Error(`Authorization failed: ${error}`);
  return { url, code, state, iss };
}
