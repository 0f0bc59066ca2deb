import { MCPAdapter } from "@langchain/mcp-adapters";
import { CALL_TIMEOUT_MS, drive, signIn, url } from "./drive.js";
import { finishSignIn } from "./sdk-sign-in.js";

// These turn tracing on, and are read at each call.
for (const name of Object.keys(process.env)) {
  if (/^LANG(CHAIN|SMITH)_/.test(name)) delete process.env[name];
}

let adapter;
let tools;

await drive({
  // The adapter connects when it is first asked for tools.
  async connect() {
    adapter = new MCPAdapter({
      servers: { misfire: { url: url.href, authProvider: signIn } },
      prefixToolNameWithServerName: false,
      defaultToolTimeout: CALL_TIMEOUT_MS,
    });
    tools = await adapter.listTools();
  },
  list: async () => tools,
  async call(name, args) {
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Error(`The adapter offers no tool ${name}`);
    // Called as an agent calls it, which gives a ToolMessage.
    const { status } = await tool.invoke({ type: "tool_call", id: args.message, name, args });
    return { isError: status === "error" };
  },
  finishSignIn,
  close: () => adapter.close(),
});
