import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport as Sse } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport as Stdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { allPages, drive } from "./drive.js";
import { connectTo, handlers, info, onprogress, options } from "./sdk.js";
import { authProvider } from "./sign-in.js";

let client;
let transport;

/** The SDK's timeout is for each request. It leaves a deadline, and cancelling, to the application. */
async function callAsTask(params, timeout) {
  const { tasks } = client.experimental;
  const deadline = Date.now() + timeout;
  for await (const message of tasks.callToolStream(params, undefined, { timeout, task: {} })) {
    if (message.type === "result") return message.result;
    if (message.type === "error") throw message.error;
    if (Date.now() < deadline) continue;
    await tasks.cancelTask(message.task.taskId);
    throw new Error("The task timed out");
  }
}

await drive(
  ({ timeoutMs: timeout, ...server }) => ({
    connect: () =>
      connectTo(server, { Stdio, Http, Sse }, (chosen) => {
        client = new Client(info, options);
        client.setRequestHandler(ElicitRequestSchema, handlers["elicitation/create"]);
        client.setRequestHandler(ListRootsRequestSchema, handlers["roots/list"]);
        client.setRequestHandler(CreateMessageRequestSchema, handlers["sampling/createMessage"]);
        transport = chosen;
        return client.connect(transport, { timeout });
      }),
    list: () => allPages("tools", (page) => client.listTools(page, { timeout })),
    listResources: () => allPages("resources", (page) => client.listResources(page, { timeout })),
    listPrompts: () => allPages("prompts", (page) => client.listPrompts(page, { timeout })),
    readResource: (uri) => client.readResource({ uri }, { timeout }),
    getPrompt: (name, args) => client.getPrompt({ name, arguments: args }, { timeout }),
    instructions: () => client.getInstructions(),
    call: (name, args) =>
      client.getServerCapabilities()?.tasks
        ? callAsTask({ name, arguments: args }, timeout)
        : client.callTool({ name, arguments: args }, undefined, { timeout, onprogress }),
    signIn: authProvider.finishingWith((callback) => transport.finishAuth(callback.get("code"))),
    close: () => Promise.resolve(transport.terminateSession?.()).finally(() => client.close()),
  }),
  { library: "@modelcontextprotocol/sdk", own: ["paging", "tasks"] },
);
