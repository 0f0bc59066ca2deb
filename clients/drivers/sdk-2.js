import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { drive } from "./drive.js";
import { info, negotiation, onprogress, options, setHandlers } from "./sdk.js";
import { authProvider } from "./sign-in.js";

let client;
let transport;

await drive(({ url, timeoutMs: timeout }) => ({
  connect() {
    client = new Client(info, { ...options, ...negotiation });
    setHandlers(client);
    transport = new StreamableHTTPClientTransport(url, { authProvider });
    return client.connect(transport, { timeout });
  },
  list: async () => (await client.listTools(undefined, { timeout })).tools,
  listResources: async () => (await client.listResources(undefined, { timeout })).resources,
  listPrompts: async () => (await client.listPrompts(undefined, { timeout })).prompts,
  call: (name, args) => client.callTool({ name, arguments: args }, { timeout, onprogress }),
  signIn: authProvider.finishingWith((callback) => transport.finishAuth(callback)),
  close: () => transport.terminateSession().finally(() => client.close()),
}));
