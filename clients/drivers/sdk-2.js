// With "legacy" after the URL it keeps the SDK's default, which never tries 2026-07-28.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { drive, signIn, url } from "./drive.js";
import { callOptions, handlers, info, options } from "./sdk.js";

const negotiation = process.argv[3] === "legacy" ? {} : { versionNegotiation: { mode: "auto" } };
let client;
let transport;

await drive({
  connect() {
    client = new Client(info, { ...options, ...negotiation });
    client.setRequestHandler("elicitation/create", handlers.elicitation);
    client.setRequestHandler("roots/list", handlers.roots);
    client.setRequestHandler("sampling/createMessage", handlers.sampling);
    transport = new StreamableHTTPClientTransport(url, { authProvider: signIn });
    return client.connect(transport);
  },
  list: async () => (await client.listTools()).tools,
  call: (name, args) => client.callTool({ name, arguments: args }, callOptions),
  finishSignIn: (callback) => transport.finishAuth(callback),
  close: () => client.close(),
});
