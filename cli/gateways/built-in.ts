import fastmcp from "./recipes/fastmcp.json" with { type: "json" };
import mcpProxy from "./recipes/mcp-proxy.json" with { type: "json" };
import mcpRemote from "./recipes/mcp-remote.json" with { type: "json" };
import supergateway from "./recipes/supergateway.json" with { type: "json" };

export const BUILT_IN = new Map(
  Object.entries({ "mcp-proxy": mcpProxy, "mcp-remote": mcpRemote, supergateway, fastmcp }),
);
export const GATEWAY_NAMES = [...BUILT_IN.keys()];
