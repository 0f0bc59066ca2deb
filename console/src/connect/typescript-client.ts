import { callsFor } from "../mcp/reach.ts";
import { toolOf } from "../mcp/requests.ts";
import type { Target } from "./target.ts";

const withToken = (
  token: string,
) => `const access = { requestInit: { headers: { Authorization: "Bearer ${token}" } } };
const attempt = <T>(step: () => Promise<T>) => step();`;

const withOAuth = (
  clientId: string | undefined,
) => `const redirectUrl = "http://127.0.0.1/callback";
const kept = new Map${clientId ? `<string, any>([["client", { client_id: ${JSON.stringify(clientId)} }]])` : "()"};
const authProvider: OAuthClientProvider = {
  redirectUrl,
  clientMetadata: {
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.get("client"),
  saveClientInformation: (client) => void kept.set("client", client),
  tokens: () => kept.get("tokens"),
  saveTokens: (tokens) => void kept.set("tokens", tokens).delete("discovery"),
  codeVerifier: () => kept.get("verifier"),
  saveCodeVerifier: (verifier) => void kept.set("verifier", verifier),
  discoveryState: () => kept.get("discovery"),
  saveDiscoveryState: (discovery) => void kept.set("discovery", discovery),
  invalidateCredentials: (what) => (what === "all" ? kept.clear() : void kept.delete(what)),
  state: () => kept.set("state", crypto.randomUUID()).get("state"),
  // Misfire approves a loopback redirect URI at once, so no browser is needed.
  async redirectToAuthorization(page) {
    const { headers } = await fetch(page, { redirect: "manual" });
    kept.set("callback", headers.get("location"));
  },
};
const access = { authProvider };

/** Finishes a sign-in that a step has begun, and makes the step once more. */
const attempt = <T>(step: () => Promise<T>) =>
  step().catch(async (error: unknown) => {
    if (!kept.get("callback")) throw error;
    const query = new URL(kept.get("callback")).searchParams;
    kept.delete("callback");
    if (query.get("state") !== kept.get("state")) throw new Error("The state is not ours");
    await transport.finishAuth(query);
    return step();
  });`;

/** A program on the official SDK that connects, lists the tools, and calls the run's own. */
export function typeScriptClient({ url, token, script }: Target): string {
  const imports = token
    ? ""
    : `\nimport type { OAuthClientProvider } from "@modelcontextprotocol/client";`;
  return `// npm install @modelcontextprotocol/client@2 && node client.mts
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";${imports}

const url = new URL(${JSON.stringify(url)});
let transport: StreamableHTTPClientTransport;
${token ? withToken(token) : withOAuth(script.server?.oauth?.preregistered?.clientId)}

const client = new Client(
  { name: "my-client", version: "1.0.0" },
  {
    versionNegotiation: { mode: "auto" },
    capabilities: { elicitation: { form: {}, url: {} }, roots: {}, sampling: {} },
    listChanged: { tools: { onChanged: () => console.log("The tools have changed.") } },
  },
);
client.setRequestHandler("elicitation/create", ({ params }) => {
  console.log("Declining the question:", params.message);
  return { action: "decline" };
});
client.setRequestHandler("roots/list", () => ({ roots: [] }));
client.setRequestHandler("sampling/createMessage", () => ({
  model: "none",
  role: "assistant",
  content: { type: "text", text: "Yes" },
}));

function failed(error: unknown) {
  console.error("It failed:", error);
  process.exitCode = 1;
}

try {
  await attempt(() => {
    transport = new StreamableHTTPClientTransport(url, access);
    return client.connect(transport);
  });
  const { tools } = await attempt(() => client.listTools());
  console.log("Tools:", tools.map((tool) => tool.name).join(", "));
  const call = () => client.callTool({ name: ${JSON.stringify(toolOf(script))}, arguments: {} }, { onprogress() {} });
  for (let calls = 0; calls < ${callsFor(script)}; calls++) {
    await attempt(call).then(({ isError, content }) => {
      console.log(isError ? "The tool failed:" : "Result:", JSON.stringify(content));
    }, failed);
  }
} catch (error: unknown) {
  failed(error);
} finally {
  await client.close();
}
`;
}
