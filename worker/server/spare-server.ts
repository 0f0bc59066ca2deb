import type { McpServer } from "@modelcontextprotocol/server";
import type { ServedTool } from "./catalog.ts";
import { type Blueprint, buildServer } from "./sdk-server.ts";
import { type ModernHandler, modernHandler } from "./sdk-transport.ts";

interface Spare {
  tool: ServedTool;
  mcp: McpServer;
  handler: ModernHandler;
  /** The call that has taken it, until that reaches the tool. */
  waiting: Blueprint["call"][];
}

/**
 * Setting up the SDK's server is some 7% of the cost of a modern call. Such a call brings all
 * that the server is to know of its client, so it can have the one that the last call is done with.
 */
export class SpareServer {
  #spare: Spare | undefined;

  take(tool: ServedTool, blueprint: Blueprint): ModernHandler {
    const last = this.#spare;
    const free = last?.tool === tool && last.waiting.length === 0 && !last.mcp.isConnected();
    this.#spare = free ? last : build(tool, blueprint);
    this.#spare.waiting.push(blueprint.call);
    return this.#spare.handler;
  }
}

function build(tool: ServedTool, blueprint: Blueprint): Spare {
  const waiting: Spare["waiting"] = [];
  const call: Blueprint["call"] = (...args) =>
    waiting.pop()?.(...args) ?? Promise.reject(new Error("No call has taken this server"));
  const mcp = buildServer({ ...blueprint, call });
  return { tool, waiting, mcp, handler: modernHandler(mcp) };
}
