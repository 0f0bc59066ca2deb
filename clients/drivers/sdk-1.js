import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { drive, signIn, url } from "./drive.js";
import { callOptions, handlers, info, options } from "./sdk.js";

let client;
let transport;

await drive({
  connect() {
    client = new Client(info, options);
    client.setRequestHandler(ElicitRequestSchema, handlers.elicitation);
    client.setRequestHandler(ListRootsRequestSchema, handlers.roots);
    client.setRequestHandler(CreateMessageRequestSchema, handlers.sampling);
    transport = new StreamableHTTPClientTransport(url, { authProvider: signIn });
    return client.connect(transport);
  },
  list: async () => (await client.listTools()).tools,
  call: (name, args) => client.callTool({ name, arguments: args }, undefined, callOptions),
  finishSignIn: (callback) => transport.finishAuth(callback.get("code")),
  close: () => client.close(),
});
