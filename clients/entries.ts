/** The clients and agents whose results are published. docs/adding-a-client.md explains an entry. */

import { PROGRAMS } from "./agents/programs.js";
import {
  agents,
  type Entry,
  go,
  java,
  node,
  pinnedInPython,
  python,
  rust,
} from "./publish/toolchains.ts";

const CLIENTS: Entry[] = [
  {
    id: "sdk-1",
    title: "TypeScript SDK 1",
    name: "the official TypeScript SDK",
    ...node("sdk-1.js"),
  },
  {
    id: "sdk-2-legacy",
    title: "TypeScript SDK 2, legacy",
    name: "the official TypeScript SDK",
    ...node("sdk-2.js legacy"),
  },
  {
    id: "sdk-2",
    title: "TypeScript SDK 2",
    name: "the official TypeScript SDK",
    ...node("sdk-2.js"),
  },
  {
    id: "python-mcp",
    title: "Python SDK",
    name: "the official Python SDK",
    ...python("python_mcp.py"),
  },
  { id: "go", title: "Go SDK", name: "the official Go SDK", ...go("go") },
  { id: "rust", title: "Rust SDK", name: "the official Rust SDK", ...rust("rust") },
  { id: "java", title: "Java SDK", name: "the official Java SDK", ...java("java") },
  { id: "fastmcp", title: "FastMCP", ...python("python_fastmcp.py") },
  { id: "mcp-go", title: "mcp-go", ...go("mcp-go") },
  { id: "langchain", title: "LangChain", ...node("langchain.js"), transports: ["http"] },
  {
    id: "openai-agents",
    title: "OpenAI Agents",
    ...node("openai-agents.js"),
    transports: ["http"],
  },
  { id: "ai-sdk", title: "AI SDK", ...node("ai-sdk.js"), transports: ["http"] },
  {
    id: "pydantic-ai",
    title: "Pydantic AI",
    ...python("pydantic_ai_app.py {url} {model}/v1"),
    kind: "agent",
    transports: ["http"],
    version: () => pinnedInPython("pydantic-ai-slim"),
  },
];

const AGENTS: Entry[] = [
  {
    id: "codex",
    title: "Codex",
    ...agents("codex", PROGRAMS.codex),
    transports: ["http", "stdio"],
  },
  {
    id: "claude",
    title: "Claude Code",
    ...agents("claude", PROGRAMS.claude),
    transports: ["http", "stdio"],
  },
  { id: "copilot", title: "Copilot CLI", ...agents("copilot", PROGRAMS.copilot) },
  { id: "gemini", title: "Gemini CLI", ...agents("gemini", PROGRAMS.gemini) },
  { id: "qwen", title: "Qwen Code", ...agents("qwen", PROGRAMS.qwen) },
  { id: "opencode", title: "opencode", ...agents("opencode", PROGRAMS.opencode) },
];

/** In the order of the tables' columns. */
export const ENTRIES = [...CLIENTS, ...AGENTS];

/** The agents are a large download, so they are swept only by name. */
export const DEFAULT_ENTRIES = CLIENTS;
