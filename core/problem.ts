export interface Issue {
  /** Where in the input, such as `params.statusCodes.0`. */
  path: string;
  message: string;
}

interface Details {
  issues?: Issue[];
  retryAfterSeconds?: number | undefined;
}

/**
 * Something that Misfire really will not or cannot do, as opposed to a scripted fault.
 * The message names the cause and the remedy.
 */
export class Problem extends Error {
  readonly status: number;
  readonly code: string;
  readonly details: Details;

  constructor(status: number, code: string, message: string, details: Details = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }

  /** The problem in the words of the API. */
  toResponse(): Response {
    const error = { code: this.code, message: this.message, issues: this.details.issues };
    return Response.json({ error }, { status: this.status, headers: this.#headers() });
  }

  /** The problem in the words of JSON-RPC, marked so that nobody takes it for a fault. */
  toRefusal(id: string | number | null = null): Response {
    const headers = { ...this.#headers(), "misfire-refused": this.code };
    return Response.json(this.toMessage(id), { status: this.status, headers });
  }

  toMessage(id: string | number | null): unknown {
    const error = {
      code: this.rpcCode,
      message: `Misfire refused this request: ${this.message}`,
      data: { reason: this.code },
    };
    return { jsonrpc: "2.0", id, error };
  }

  /** The problem in the words of OAuth, marked in the same way. */
  toOAuthRefusal(): Response {
    const error = this.status === 429 ? "temporarily_unavailable" : "invalid_request";
    const headers = { ...this.#headers(), "misfire-refused": this.code };
    return Response.json(
      { error, error_description: this.message },
      { status: this.status, headers },
    );
  }

  get rpcCode(): number {
    if (this.code === "invalid_json") return -32700;
    return this.code === "not_json_rpc" ? -32600 : -32000;
  }

  #headers(): Record<string, string> {
    const { retryAfterSeconds } = this.details;
    return {
      ...(retryAfterSeconds !== undefined && { "retry-after": String(retryAfterSeconds) }),
      ...(this.status === 401 && { "www-authenticate": 'Bearer realm="Misfire"' }),
    };
  }
}

/** Anything thrown that is not a Problem is a bug of ours, or the platform's failure. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  console.error(error);
  const { retryable, overloaded, durableObjectReset } = Object(error);
  // Trying again here could count a call twice, so that is left to the client.
  if (retryable || overloaded || durableObjectReset) {
    const message =
      "The account's Durable Object was restarted or is overloaded. Try again shortly.";
    return new Problem(503, "interrupted", message, { retryAfterSeconds: 1 });
  }
  // A commit that fails takes the object down, and the runtime then says no more than this.
  if (/SQLITE_(FULL|IOERR)|internal error; reference/.test(String(error))) {
    const message =
      "The account's storage cannot be written, as when its disk is full. Make room, and try again.";
    return new Problem(503, "storage_unavailable", message, { retryAfterSeconds: 5 });
  }
  return new Problem(
    500,
    "internal",
    "Misfire itself failed. Try again, and report it if it goes on.",
  );
}
