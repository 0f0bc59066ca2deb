import { parseAsWritten } from "../../../core/numbers.ts";
import type { Issue } from "../../../worker/types.ts";
import { naming } from "./window-account.ts";

interface Refusal {
  code: string;
  message: string;
  issues?: Issue[];
}

export class ApiError extends Error {
  readonly code: string;
  readonly issues: Issue[];

  constructor({ code, message, issues = [] }: Refusal) {
    super(message);
    this.code = code;
    this.issues = issues;
  }
}

interface Options {
  body?: unknown;
  signal?: AbortSignal;
  /** It is for whoever is signed in now, or for nobody, and not for this window's account. */
  anyone?: boolean;
}

/** Calls the Worker as the signed-in person. Every failure is an ApiError fit to be shown. */
export async function send(method: string, path: string, { body, signal, anyone }: Options = {}) {
  const response = await fetch(path.startsWith("/api/") && !anyone ? naming(path) : path, {
    method,
    signal,
    ...(body !== undefined && {
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    }),
  }).catch(() => {
    const message = "Misfire cannot be reached. Check that it is running, and your connection.";
    throw new ApiError({ code: "unreachable", message });
  });
  if (response.ok) return response;
  const answer: { error?: Refusal } | null = await response.json().catch(() => null);
  const message = `Something in front of Misfire answered with HTTP ${response.status}. Try again.`;
  throw new ApiError(answer?.error?.message ? answer.error : { code: "unreachable", message });
}

export async function request<T>(method: string, path: string, options?: Options): Promise<T> {
  return parseAsWritten(await (await send(method, path, options)).text());
}

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof ApiError && codes.includes(error.code);

/** A failure that names no field becomes one issue with an empty path. */
export function issuesOf(error: Error | null): Issue[] {
  if (!error) return [];
  const named = error instanceof ApiError ? error.issues : [];
  return named.length > 0 ? named : [{ path: "", message: error.message }];
}
