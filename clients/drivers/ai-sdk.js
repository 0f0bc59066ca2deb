import { auth, createMCPClient, ElicitationRequestSchema } from "@ai-sdk/mcp";
import { answer, CALL_TIMEOUT_MS, drive, signIn, url } from "./drive.js";

let client;

await drive({
  async connect() {
    client = await createMCPClient({
      transport: { type: "http", url: url.href, authProvider: signIn },
      capabilities: { elicitation: {} },
    });
    client.onElicitationRequest(ElicitationRequestSchema, answer);
  },
  list: async () => Object.keys(await client.tools()),
  call: (name, args) =>
    client.callTool({ name, arguments: args, options: { timeout: CALL_TIMEOUT_MS } }),
  finishSignIn: (callback) =>
    auth(signIn, {
      serverUrl: url,
      authorizationCode: callback.get("code"),
      callbackState: callback.get("state"),
      callbackIssuer: callback.get("iss") ?? undefined,
    }),
  close: async () => client?.close(),
});
