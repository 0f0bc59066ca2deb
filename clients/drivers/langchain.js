import { MCPAdapter } from "@langchain/mcp-adapters";
import { drive } from "./drive.js";
import { signInAt } from "./sdk-sign-in.js";
import { authProvider } from "./sign-in.js";

// These turn tracing on, and are read at each call.
for (const name of Object.keys(process.env)) {
  if (/^LANG(CHAIN|SMITH)_/.test(name)) delete process.env[name];
}

let adapter;
let tools;

await drive(
  ({ url, healthyUrl, timeoutMs }) => ({
    // The adapter connects when it is first asked for tools.
    async connect() {
      adapter = new MCPAdapter({
        // Its questions are LangGraph interrupts, so an application with no graph opts out.
        servers: {
          misfire: { url: url.href, authProvider, elicitation: false },
          healthy: { url: healthyUrl, elicitation: false },
        },
        defaultToolTimeout: timeoutMs,
      });
      tools = await adapter.listTools();
    },
    async list() {
      tools = await adapter.listTools();
      return tools.map(({ name, schema }) => ({ name, schema }));
    },
    listResources: async () => (await adapter.listResources()).misfire,
    readResource: (uri) => adapter.readResource("misfire", uri),
    async call(name, args) {
      const tool = tools.find((each) => each.name === name || each.name === `misfire_${name}`);
      if (!tool) throw new Error(`The adapter offers no tool ${name}`);
      // Called as an agent calls it, which gives a ToolMessage.
      const id = crypto.randomUUID();
      const { content, artifact, status } = await tool.invoke({
        type: "tool_call",
        id,
        name,
        args,
      });
      return { content, artifact, isError: status === "error" };
    },
    signIn: signInAt(url),
    close: () => adapter.close(),
  }),
  { library: "@langchain/mcp-adapters" },
);
