import { asObject, type JsonObject, tryParse } from "../../core/json.ts";
import type { OAuthEndpoint } from "../../core/oauth-endpoints.ts";
import { type Answer, jsonAnswer } from "../protocol/answer.ts";
import { bare, type Incoming } from "../protocol/incoming.ts";
import { parseBody } from "../request-body.ts";

/** One of the errors that the OAuth RFCs define. */
export class OAuthError extends Error {
  constructor(
    readonly code: string,
    description: string,
    readonly status = 400,
    readonly headers: Record<string, string> = {},
  ) {
    super(description);
  }

  get fields() {
    return { error: this.code, error_description: this.message };
  }

  get answer(): Answer {
    return jsonAnswer(this.status, this.fields, this.headers);
  }
}

export const isForm = (headers: Headers) =>
  /^application\/x-www-form-urlencoded\b/i.test(headers.get("content-type") ?? "");

/** Reads a request to an OAuth endpoint. Its parameters are what rules match and `edit` patches. */
export function readOAuth(
  request: Request,
  endpoint: OAuthEndpoint,
  query: string,
  text: string,
): Incoming {
  const params =
    endpoint === "oauth/register"
      ? asObject(tryParse(text) && parseBody(text))
      : readForm(request.method === "POST" ? text : query);
  return { ...bare(request, "oauth"), method: endpoint, endpoint, params, body: params };
}

/** A repeated parameter becomes null, for `optional` to reject. An empty one counts as absent. */
function readForm(text: string): JsonObject {
  const params = new Map<string, string | null>();
  for (const [name, value] of new URLSearchParams(text)) {
    if (value !== "") params.set(name, params.has(name) ? null : value);
  }
  return Object.fromEntries(params);
}

export function optional(params: JsonObject, name: string): string | undefined {
  const value = params[name];
  if (value === undefined || typeof value === "string") return value;
  throw new OAuthError("invalid_request", `Send ${name} once only.`);
}

export function required(params: JsonObject, name: string): string {
  const value = optional(params, name);
  if (value === undefined) throw new OAuthError("invalid_request", `${name} is missing.`);
  return value;
}
