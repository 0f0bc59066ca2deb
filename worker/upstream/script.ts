import { Problem } from "../../core/problem.ts";
import type { Script } from "../script/schema.ts";

export const NO_UPSTREAM =
  'This Misfire stands in front of no server. Only a local one can, since a deployed copy fetches no URL that a user gives it and starts no program. Run "misfire serve --upstream TARGET".';

export const noUpstream = (status: number) => new Problem(status, "no_upstream", NO_UPSTREAM);

/**
 * A script as it runs on a server that has an upstream, or has none. Legacy clients get sessions
 * by default, since questions and list changes could not reach them without.
 */
export function fitToUpstream(script: Script, hasUpstream: boolean): Script {
  if (hasUpstream)
    return { ...script, server: { sessions: true, ...script.server, upstream: true } };
  if (!script.server?.upstream) return script;
  const { upstream: _, ...server } = script.server;
  return { ...script, server };
}
