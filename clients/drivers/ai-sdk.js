import { auth, createMCPClient, ElicitationRequestSchema } from "@ai-sdk/mcp";
import { allPages, answer, drive } from "./drive.js";
import { authProvider } from "./sign-in.js";

let client;

await drive(
  ({ url, timeoutMs: timeout }) => ({
    async connect() {
      client = await createMCPClient({
        transport: { type: "http", url: url.href, authProvider },
        capabilities: { elicitation: {} },
        initializationOptions: { timeout },
      });
      client.onElicitationRequest(ElicitationRequestSchema, answer);
    },
    list: async () =>
      Object.entries(await client.tools()).map(([name, tool]) => ({
        ...tool,
        name,
        inputSchema: tool.inputSchema.jsonSchema,
      })),
    listResources: () =>
      allPages("resources", (params) => client.listResources({ params, options: { timeout } })),
    listPrompts: () =>
      allPages("prompts", (params) => client.listPrompts({ params, options: { timeout } })),
    readResource: (uri) => client.readResource({ uri, options: { timeout } }),
    getPrompt: (name, args) => client.getPrompt({ name, arguments: args, options: { timeout } }),
    instructions: () => client.instructions,
    // A tool's `execute` makes this call, and gives its result unchanged.
    call: (name, args) => client.callTool({ name, arguments: args, options: { timeout } }),
    signIn: authProvider.finishingWith((callback) =>
      auth(authProvider, {
        serverUrl: url,
        authorizationCode: callback.get("code"),
        callbackState: callback.get("state"),
        callbackIssuer: callback.get("iss") ?? undefined,
      }),
    ),
    close: () => client?.close(),
  }),
  { library: "@ai-sdk/mcp" },
);
