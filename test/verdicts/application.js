// A small application on Chat Completions: application.js URL MODEL FLAW.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, model, flaw] = process.argv.slice(2);
const client = new Client({ name: "application", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
const tools = (await client.listTools()).tools.map(({ name, inputSchema: parameters }) => ({
  type: "function",
  function: { name, parameters },
}));

async function use({ name, arguments: args }) {
  const call = client.callTool({ name, arguments: JSON.parse(args) }, { timeout: 1500 });
  const { content, structuredContent } = await call.catch(async (error) => {
    if (flaw !== "never-settles") throw error;
    await client.close();
    return new Promise(() => {});
  });
  return JSON.stringify((flaw === "prefers-structure" && structuredContent) || { content });
}

const messages = [{ role: "user", content: "Go" }];
for (;;) {
  const body = JSON.stringify({ model: "small", tools, messages });
  const response = await fetch(`${model}/v1/chat/completions`, { method: "POST", body });
  const [{ message }] = (await response.json()).choices;
  if (!message.tool_calls) break;
  messages.push(message);
  for (const call of message.tool_calls)
    messages.push({ role: "tool", tool_call_id: call.id, content: await use(call.function) });
}
await client.close();
