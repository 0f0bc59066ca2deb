import {
  Client,
  StreamableHTTPClientTransport as Http,
  SSEClientTransport as Sse,
} from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport as Stdio } from "@modelcontextprotocol/client/stdio";
import { withExtension } from "../careful/tasks.ts";
import { drive } from "./drive.js";
import {
  answerTask,
  connectTo,
  info,
  negotiation,
  onprogress,
  options,
  setHandlers,
} from "./sdk.js";
import { authProvider } from "./sign-in.js";

let client;
let transport;
let tasks;

/** The SDK leaves it to the application to wait for a task, to answer it, and to cancel it. */
const callTool = (...request) =>
  client.getServerCapabilities()?.extensions?.[tasks.id]
    ? withExtension(tasks, answerTask)(client, ...request)
    : client.callTool(...request);

await drive(
  ({ timeoutMs: timeout, ...server }) => ({
    connect: () =>
      connectTo(server, { Stdio, Http, Sse }, (chosen) => {
        tasks = new TasksClientExtension();
        client = new Client(info, { ...options, ...negotiation, extensions: [tasks] });
        setHandlers(client);
        transport = chosen;
        return client.connect(transport, { timeout });
      }),
    list: async () => (await client.listTools(undefined, { timeout })).tools,
    listResources: async () => (await client.listResources(undefined, { timeout })).resources,
    listPrompts: async () => (await client.listPrompts(undefined, { timeout })).prompts,
    readResource: (uri) => client.readResource({ uri }, { timeout }),
    getPrompt: (name, args) => client.getPrompt({ name, arguments: args }, { timeout }),
    instructions: () => client.getInstructions(),
    call: (name, args) => callTool({ name, arguments: args }, { timeout, onprogress }),
    signIn: authProvider.finishingWith((callback) => transport.finishAuth(callback)),
    close: () => Promise.resolve(transport.terminateSession?.()).finally(() => client.close()),
  }),
  { library: "@modelcontextprotocol/client", own: ["tasks"] },
);
