import type { Run, Tool } from "../../worker/types.ts";
import { type Api, ApiError } from "../api.ts";
import { UserError } from "../errors.ts";
import { clip } from "../terminal.ts";

export interface Upstream {
  name: string;
  tools: Tool[];
}

const known = new WeakMap<Api, Promise<Upstream | undefined>>();

/** The user's own server behind a Misfire, if there is one, with the tools that it listed at first. */
export function upstreamOf(api: Api): Promise<Upstream | undefined> {
  const upstream =
    known.get(api) ??
    api.request<Upstream>("GET", "/api/upstream").catch((error) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      known.delete(api);
      throw error;
    });
  known.set(api, upstream);
  return upstream;
}

export function askForTool(upstream: Upstream | undefined): UserError {
  const names = clip(upstream?.tools.map(({ name }) => name).join(", ") || "none", 600);
  return new UserError(
    `Calls of an upstream are real, so name the tool with --tool. It lists ${names}.`,
  );
}

/** A client is judged by the tools that it was offered, so an upstream's go in the run's script. */
export async function withUpstreamTools<T extends Pick<Run, "script">>(
  api: Api,
  run: T,
): Promise<T> {
  const { server } = run.script;
  if (!server?.upstream) return run;
  const tools = [...(server.tools ?? []), ...((await upstreamOf(api))?.tools ?? [])];
  return { ...run, script: { ...run.script, server: { ...server, tools } } };
}
