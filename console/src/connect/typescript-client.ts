import { toolOf } from "../mcp/requests.ts";
import type { Target } from "./target.ts";

/** What differs between a client with a token and one that goes through OAuth. */
interface Access {
  imports: string;
  setUp: string;
  connect: string;
}

const withToken = (token: string): Access => ({
  imports: "",
  setUp: `const transport = new StreamableHTTPClientTransport(url, {
  requestInit: { headers: { Authorization: "Bearer ${token}" } },
});`,
  connect: "await client.connect(transport);",
});

const WITH_OAUTH: Access = {
  imports: `\nimport type { OAuthClientProvider } from "@modelcontextprotocol/client";`,
  setUp: `
const redirectUrl = "http://127.0.0.1/callback";
const kept = new Map();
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
  saveTokens: (tokens) => void kept.set("tokens", tokens),
  codeVerifier: () => kept.get("verifier"),
  saveCodeVerifier: (verifier) => void kept.set("verifier", verifier),
  discoveryState: () => kept.get("discovery"),
  saveDiscoveryState: (discovery) => void kept.set("discovery", discovery),
  // Misfire approves a loopback redirect URI at once, so no browser is needed.
  async redirectToAuthorization(page) {
    const { headers } = await fetch(page, { redirect: "manual" });
    kept.set("callback", headers.get("location"));
  },
};
const transport = new StreamableHTTPClientTransport(url, { authProvider });`,
  connect: `await client.connect(transport).catch(async (error: unknown) => {
    if (!kept.get("callback")) throw error;
    await transport.finishAuth(new URL(kept.get("callback")).searchParams);
    await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
  });`,
};

/** A program on the official SDK that connects, lists the tools and calls the run's own. */
export function typeScriptClient({ url, token, script }: Target): string {
  const { imports, setUp, connect } = token ? withToken(token) : WITH_OAUTH;
  return `// npm install @modelcontextprotocol/client@2 && node client.mts
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";${imports}

const url = new URL(${JSON.stringify(url)});
${setUp}
const client = new Client(
  { name: "my-client", version: "1.0.0" },
  { versionNegotiation: { mode: "auto" } },
);

try {
  ${connect}
  const { tools } = await client.listTools();
  console.log("Tools:", tools.map((tool) => tool.name).join(", "));
  const result = await client.callTool({ name: ${JSON.stringify(toolOf(script))}, arguments: {} });
  console.log(result.isError ? "The tool failed:" : "Result:", JSON.stringify(result.content));
} catch (error: unknown) {
  console.error("The call failed:", error);
  process.exitCode = 1;
} finally {
  await client.close();
}
`;
}
