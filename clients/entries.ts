/** The clients, agents and gateways whose results are published. docs/adding-a-client.md explains an entry. */

import { PROGRAMS } from "./agents/programs.js";
import {
  agents,
  type Entry,
  gateway,
  gatewayInPython,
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
    about: "The official client of the npm package @modelcontextprotocol/sdk, major version 1.",
    title: "TypeScript SDK 1",
    name: "the official TypeScript SDK",
    ...node("sdk-1.js"),
  },
  {
    id: "sdk-2-legacy",
    about:
      "The official client of the npm package @modelcontextprotocol/client with its default settings, which speak only the revisions before 2026-07-28. We call those legacy.",
    title: "TypeScript SDK 2, legacy",
    name: "the official TypeScript SDK",
    ...node("sdk-2.js legacy"),
  },
  {
    id: "sdk-2",
    about:
      "The official client of the npm package @modelcontextprotocol/client, set to try 2026-07-28 first.",
    title: "TypeScript SDK 2",
    name: "the official TypeScript SDK",
    ...node("sdk-2.js"),
  },
  {
    id: "python-mcp",
    about: "The official client of the PyPI package mcp.",
    title: "Python SDK",
    name: "the official Python SDK",
    ...python("python_mcp.py"),
  },
  {
    id: "go",
    about: "The official client of modelcontextprotocol/go-sdk.",
    title: "Go SDK",
    name: "the official Go SDK",
    ...go("go"),
  },
  {
    id: "rust",
    about: "The official client of the crate rmcp.",
    title: "Rust SDK",
    name: "the official Rust SDK",
    ...rust("rust"),
  },
  {
    id: "java",
    about: "The official synchronous client of io.modelcontextprotocol.sdk.",
    title: "Java SDK",
    name: "the official Java SDK",
    ...java("java"),
  },
  {
    id: "fastmcp",
    about: "The client of the PyPI package fastmcp, which is built on the official Python SDK.",
    title: "FastMCP",
    name: "FastMCP for Python",
    ...python("python_fastmcp.py"),
  },
  { id: "mcp-go", about: "The client of mark3labs/mcp-go.", title: "mcp-go", ...go("mcp-go") },
  {
    id: "langchain",
    about: "The npm package @langchain/mcp-adapters.",
    title: "LangChain",
    name: "LangChain for JavaScript",
    ...node("langchain.js"),
    transports: ["http"],
  },
  {
    id: "openai-agents",
    about: "The MCP client of the npm package @openai/agents.",
    title: "OpenAI Agents",
    name: "OpenAI Agents for JavaScript",
    ...node("openai-agents.js"),
    transports: ["http"],
  },
  {
    id: "ai-sdk",
    about: "The npm package @ai-sdk/mcp.",
    title: "AI SDK",
    name: "the AI SDK for JavaScript",
    ...node("ai-sdk.js"),
    transports: ["http"],
  },
  {
    id: "pydantic-ai",
    about: "A small application on the Python agent framework.",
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
    about: "OpenAI's coding agent, run headless.",
    title: "Codex",
    ...agents("codex", PROGRAMS.codex),
    transports: ["http", "stdio"],
  },
  {
    id: "claude",
    about: "Anthropic's coding agent, run headless.",
    title: "Claude Code",
    ...agents("claude", PROGRAMS.claude),
    transports: ["http", "stdio"],
  },
  {
    id: "copilot",
    about: "GitHub's coding agent, run headless.",
    title: "Copilot CLI",
    ...agents("copilot", PROGRAMS.copilot),
  },
  {
    id: "gemini",
    about: "Google's coding agent, run headless.",
    title: "Gemini CLI",
    ...agents("gemini", PROGRAMS.gemini),
  },
  {
    id: "qwen",
    about: "Alibaba's coding agent, run headless.",
    title: "Qwen Code",
    ...agents("qwen", PROGRAMS.qwen),
  },
  {
    id: "opencode",
    about: "An open-source coding agent, run headless.",
    title: "opencode",
    ...agents("opencode", PROGRAMS.opencode),
  },
];

const GATEWAYS: Entry[] = [
  {
    id: "mcp-proxy",
    title: "mcp-proxy",
    about: "The npm package that serves a stdio server over HTTP.",
    ...gateway("mcp-proxy"),
    transports: ["stdio"],
  },
  {
    id: "mcp-remote",
    title: "mcp-remote",
    about: "The npm package that serves an HTTP server on stdio. It was swept without OAuth.",
    ...gateway("mcp-remote"),
    transports: ["http"],
  },
  {
    id: "supergateway",
    title: "supergateway",
    about: "The npm package that converts between stdio and HTTP, swept with its server on HTTP.",
    ...gateway("supergateway"),
    transports: ["http"],
  },
  {
    id: "fastmcp-proxy",
    title: "FastMCP proxy",
    about:
      "“fastmcp run” with a file of two servers, which it joins into one. It was swept on part of the catalog.",
    only: "baseline,isolation.*,errors.*,timeout.*,session.*,stream.progress:*,catalog.mutation,result.rich_content",
    ...gatewayInPython("fastmcp"),
    transports: ["http"],
  },
];

/** In the order of the tables' columns. */
export const ENTRIES = [...CLIENTS, ...AGENTS, ...GATEWAYS];

/** Agents and gateways take long, so they are swept only by name. */
export const DEFAULT_ENTRIES = CLIENTS;
