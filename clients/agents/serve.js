import { createInterface } from "node:readline";

/** Serves tools on stdio exactly as they are written, which an SDK would not always allow. */
export async function serve({ tools, instructions, call }) {
  const methods = {
    initialize: () => ({
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "probes", version: "1" },
      instructions,
    }),
    "tools/list": () => ({ tools }),
    "tools/call": call,
  };
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line);
    const result = methods[method]?.(params);
    const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
