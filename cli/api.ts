import type { ArmingInput, Me, Observation, Run, ScenarioInfo } from "../worker/types.ts";
import { describeError, UserError } from "./errors.ts";

export interface Address {
  /** The server's origin. */
  url: string;
  /** An API token, or the owner's. */
  token: string;
}

/** What the server would not do, in its own words. */
export class ApiError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A client of Misfire's API. */
export class Api {
  constructor(readonly address: Address) {}

  me(): Promise<Me> {
    return this.request("GET", "/api/me");
  }

  async scenarios(): Promise<ScenarioInfo[]> {
    return (await this.request<{ scenarios: ScenarioInfo[] }>("GET", "/api/scenarios")).scenarios;
  }

  /** Saves a scenario or script as the current run. */
  use(arming: ArmingInput): Promise<Run> {
    return this.request("PUT", "/api/scenario", arming);
  }

  /** Starts an isolated run. */
  arm(arming: ArmingInput): Promise<Run> {
    return this.request("POST", "/api/runs", arming);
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
    return (await this.request<{ observations: Observation[] }>("GET", path)).observations;
  }

  async request<T>(method: string, path: string, body?: unknown): Promise<T> {
    const { url, token } = this.address;
    const response = await fetch(new URL(path, url), {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body !== undefined && { body: JSON.stringify(body) }),
    }).catch((error) => {
      throw new UserError(
        `Cannot reach ${url} (${describeError(error)}). Check that it is running.`,
      );
    });
    const text = await response.text();
    if (!response.headers.get("content-type")?.includes("json") && response.status !== 204) {
      throw new ApiError(
        response.status,
        `${url} answered ${response.status}, and not as Misfire does. Check the URL.`,
      );
    }
    const json = JSON.parse(text || "null");
    if (!response.ok) throw new ApiError(response.status, json?.error?.message ?? text);
    return json;
  }
}
