import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseAsWritten } from "../core/numbers.ts";
import type {
  ArmingInput,
  Issue,
  Me,
  Observation,
  Preview,
  Run,
  ScenarioInfo,
} from "../worker/types.ts";
import { UserError } from "./errors.ts";
import { type Answer, ask, retryAfterMs } from "./http.ts";

const RATE_LIMIT_RETRIES = 3;
/** The pauses before a request is sent again that got no answer, or only a proxy's. */
const RESEND_MS = [100, 1000];
const GATEWAY_STATUSES = [502, 503, 504];
/** These do no harm when they arrive twice. A run that nobody uses ends by itself. */
const REPEATABLE =
  /^(GET |PUT \/api\/scenario$|POST \/api\/(runs|scenario\/preview)$|DELETE \/api\/runs\/)/;
const REQUEST_TIMEOUT_MS = 60_000;

export interface Address {
  /** The server's origin. */
  url: string;
  /** An API token, or the owner's. */
  token: string;
}

interface Page {
  observations: Observation[];
  nextCursor: string | null;
}

/** What the server would not do, in its own words. */
export class ApiError extends UserError {
  readonly status: number;
  readonly issues: Issue[];

  constructor(status: number, message: string, issues: Issue[] = []) {
    super(message);
    this.status = status;
    this.issues = issues;
  }
}

/** As `JSON.stringify`, and a bigint is a number. Node 20 has no `JSON.rawJSON` to do it with. */
export function stringify(body: unknown): string {
  const tag = randomUUID();
  const text = JSON.stringify(body, (_, value) =>
    typeof value === "bigint" ? tag + value : value,
  );
  return text.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1");
}

/** A client of Misfire's API. */
export class Api {
  readonly address: Address;
  #hasAnswered = false;

  constructor({ url, token }: Address) {
    this.address = { url, token };
  }

  me(): Promise<Me> {
    return this.request("GET", "/api/me");
  }

  /** The catalog. With `id`, the server may leave out every other scenario. */
  async scenarios(id?: string): Promise<ScenarioInfo[]> {
    const path = `/api/scenarios${id ? `?${new URLSearchParams({ id })}` : ""}`;
    return (await this.request<{ scenarios: ScenarioInfo[] }>("GET", path)).scenarios;
  }

  /** Saves a scenario or script as the current run. */
  use(arming: ArmingInput): Promise<Run> {
    return this.request("PUT", "/api/scenario", arming);
  }

  /** Starts an isolated run. */
  arm(arming: ArmingInput): Promise<Run> {
    return this.request("POST", "/api/runs", arming);
  }

  /** Has the server check a scenario or script, and arms nothing. */
  validate(arming: ArmingInput): Promise<Preview> {
    return this.request("POST", "/api/scenario/preview", arming);
  }

  run(id: string): Promise<Run> {
    return this.request("GET", `/api/runs/${encodeURIComponent(id)}`);
  }

  end(id: string): Promise<Run> {
    return this.request("DELETE", `/api/runs/${encodeURIComponent(id)}`);
  }

  /** One page of the record, newest first. */
  async observations(filter: Record<string, string> = {}): Promise<Observation[]> {
    const path = `/api/observations?${new URLSearchParams(filter)}`;
    return (await this.request<Page>("GET", path)).observations;
  }

  /** The whole record of a run, oldest first. */
  async record(run: string): Promise<Observation[]> {
    const rows: Observation[] = [];
    const query = new URLSearchParams({ run, limit: "1000" });
    for (;;) {
      const { observations, nextCursor } = await this.request<Page>(
        "GET",
        `/api/observations?${query}`,
      );
      rows.push(...observations);
      if (nextCursor === null) return rows.reverse();
      query.set("cursor", nextCursor);
    }
  }

  async request<T>(method: string, path: string, body?: unknown): Promise<T> {
    const { status, headers, body: text } = await this.#sendUntilAnswered(method, path, body);
    const isJson = headers["content-type"]?.includes("json");
    const json = parseAsWritten((isJson && text) || "null");
    if (status < 300 && (isJson || status === 204)) return json;
    const { message, issues } = json?.error ?? {};
    throw new ApiError(
      status,
      message ?? `${this.address.url} answered ${status}, and not as Misfire does. Check the URL.`,
      issues,
    );
  }

  /** A server that has never answered is not running, which is best said at once. */
  async #sendUntilAnswered(method: string, path: string, body: unknown): Promise<Answer> {
    const mayRepeat = this.#hasAnswered && REPEATABLE.test(`${method} ${path}`);
    for (const pause of mayRepeat ? RESEND_MS : []) {
      const answer = await this.#send(method, path, body).catch(() => undefined);
      if (answer && !GATEWAY_STATUSES.includes(answer.status)) return answer;
      await sleep(pause);
    }
    const answer = await this.#send(method, path, body);
    this.#hasAnswered = true;
    return answer;
  }

  async #send(method: string, path: string, body: unknown): Promise<Answer> {
    const { url, token } = this.address;
    for (let retries = 0; ; retries++) {
      const answer = await ask(new URL(path, url), {
        method,
        // A token that was read from a file ends in a newline.
        headers: { authorization: `Bearer ${token}`.trim(), "content-type": "application/json" },
        body: body === undefined ? undefined : stringify(body),
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      });
      const wait = retryAfterMs(answer);
      if (wait === undefined || retries === RATE_LIMIT_RETRIES) return answer;
      await sleep(wait);
    }
  }
}
