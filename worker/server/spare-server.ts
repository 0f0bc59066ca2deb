import type { ServedTool } from "./lists.ts";
import { type Blueprint, buildServer } from "./sdk-server.ts";
import { type ModernEndpoint, modernEndpoint } from "./sdk-transport.ts";

/** A spare holds on to its last request, which can be large, so it is dropped after this long. */
const KEPT_MS = 100;

interface Spare {
  tool: ServedTool;
  endpoint: ModernEndpoint;
  /** That of the request that took it last. */
  call: Blueprint["call"];
}

/**
 * Setting up the SDK's server is some 7% of the cost of a modern call. Such a call brings all
 * that the server is to know of its client, so it can have the one that the last call is done with.
 */
export class SpareServer {
  #spare: Spare | undefined;

  take(tool: ServedTool, blueprint: Blueprint): ModernEndpoint {
    const last = this.#spare;
    if (!last) setTimeout(() => this.#drop(), KEPT_MS);
    const free = last?.tool === tool && last.endpoint.server.reusable;
    this.#spare = free ? last : build(tool, blueprint);
    this.#spare.call = blueprint.call;
    return this.#spare.endpoint;
  }

  #drop() {
    this.#spare = undefined;
  }
}

function build(tool: ServedTool, blueprint: Blueprint): Spare {
  const server = buildServer({ ...blueprint, call: (...args) => spare.call(...args) });
  const spare: Spare = { tool, endpoint: modernEndpoint(server), call: blueprint.call };
  return spare;
}
