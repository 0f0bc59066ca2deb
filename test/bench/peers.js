// The servers that Misfire is measured beside. `node peers.js NAME` prints the URL of one.
import { once } from "node:events";
import { createServer } from "node:http";
import { MCPMock } from "@copilotkit/aimock";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { TOOL } from "../support/peer.js";

let invocation = 0;
const report = () =>
  JSON.stringify({ scenarioId: "baseline", invocation: ++invocation, delayMs: 0 });

const PEERS = {
  /** The official SDK's server, with one tool whose schema is made once. */
  async sdk() {
    const inputSchema = z.object({ message: z.string().optional() });
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: "sdk", version: "1" });
      server.registerTool(TOOL, { inputSchema }, () => ({
        content: [{ type: "text", text: report() }],
      }));
      return server;
    });
    const server = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1");
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}/mcp`;
  },
  aimock: () =>
    new MCPMock()
      .addTool({ name: TOOL, inputSchema: { type: "object" } })
      .onToolCall(TOOL, report)
      .start(),
};

console.log(await PEERS[process.argv[2]]());
