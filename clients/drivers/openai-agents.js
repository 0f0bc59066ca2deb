import { MCPServerStreamableHttp, setTracingDisabled } from "@openai/agents";
import { CALL_TIMEOUT_MS, drive, signIn, url } from "./drive.js";
import { finishSignIn } from "./sdk-sign-in.js";

setTracingDisabled(true);

const server = new MCPServerStreamableHttp({
  name: "misfire-driver",
  url: url.href,
  authProvider: signIn,
  timeout: CALL_TIMEOUT_MS,
});

await drive({
  connect: () => server.connect(),
  list: () => server.listTools(),
  call: (name, args) => server.callToolResult(name, args),
  finishSignIn,
  close: () => server.close(),
});
