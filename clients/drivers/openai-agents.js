import { MCPServerStreamableHttp, setTracingDisabled } from "@openai/agents";
import { allPages, drive } from "./drive.js";
import { signInAt } from "./sdk-sign-in.js";
import { authProvider } from "./sign-in.js";

setTracingDisabled(true);

await drive(
  ({ url, timeoutMs }) => {
    const server = new MCPServerStreamableHttp({
      name: "misfire-driver",
      url: url.href,
      authProvider,
      timeout: timeoutMs,
      clientSessionTimeoutSeconds: timeoutMs / 1000,
    });
    return {
      connect: () => server.connect(),
      list: () => server.listTools(),
      listResources: () => allPages("resources", (page) => server.listResources(page)),
      readResource: (uri) => server.readResource(uri),
      call: (name, args) => server.callToolResult(name, args),
      signIn: signInAt(url),
      close: () => server.close(),
    };
  },
  { library: "@openai/agents" },
);
