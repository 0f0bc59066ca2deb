import {
  Client,
  StreamableHTTPClientTransport as Http,
  SSEClientTransport as Sse,
} from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio } from "@modelcontextprotocol/client/stdio";
import { drive } from "./drive.js";
import { connectTo, info, negotiation, onprogress, options, setHandlers } from "./sdk.js";
import { authProvider } from "./sign-in.js";

let client;
let transport;

await drive(({ timeoutMs: timeout, ...server }) => ({
  connect: () =>
    connectTo(server, { Stdio, Http, Sse }, (chosen) => {
      client = new Client(info, { ...options, ...negotiation });
      setHandlers(client);
      transport = chosen;
      return client.connect(transport, { timeout });
    }),
  list: async () => (await client.listTools(undefined, { timeout })).tools,
  listResources: async () => (await client.listResources(undefined, { timeout })).resources,
  listPrompts: async () => (await client.listPrompts(undefined, { timeout })).prompts,
  call: (name, args) => client.callTool({ name, arguments: args }, { timeout, onprogress }),
  signIn: authProvider.finishingWith((callback) => transport.finishAuth(callback)),
  close: () => Promise.resolve(transport.terminateSession?.()).finally(() => client.close()),
}));
