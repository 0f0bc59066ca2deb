import type { Script } from "../../../worker/types.ts";
import { beyondClient, beyondPosts, callsFor } from "../mcp/reach.ts";
import { type Post, postsFor, toolCall, toolOf } from "../mcp/requests.ts";
import { formatJson } from "../ui/format.ts";
import type { Target } from "./target.ts";
import { typeScriptClient } from "./typescript-client.ts";

export interface Snippet {
  name: string;
  /** Where it goes. */
  caption: string;
  write(target: Target): string;
  /** Of one that is a client itself: why it does not meet the script, if it does not. */
  beyond?(script: Script): string | undefined;
}

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
const command = (...lines: (string | false | undefined)[]) => lines.filter(Boolean).join(" \\\n  ");

const bearer = ({ token }: Target) => token && { Authorization: `Bearer ${token}` };
const server = (target: Target) => ({ url: target.url, headers: bearer(target) });
const headerFlag = ({ token }: Target) =>
  token && `--header ${quote(`Authorization: Bearer ${token}`)}`;

export const SNIPPETS: [Snippet, ...Snippet[]] = [
  {
    name: "mcpServers",
    caption: "For any client that reads an mcpServers file, such as .mcp.json",
    write: (target) => formatJson({ mcpServers: { misfire: { type: "http", ...server(target) } } }),
  },
  {
    name: "stdio",
    caption:
      "For a client that starts its servers. Install mcp-misfire, or in a clone give the whole path of bin/misfire.js",
    write({ url, token }) {
      const env = token && { MISFIRE_TOKEN: token };
      const misfire = { command: "misfire", args: ["stdio", "--url", url], env };
      return formatJson({ mcpServers: { misfire } });
    },
  },
  {
    name: "Claude Code",
    caption: "Run this in your project. To replace an entry, first run: claude mcp remove misfire",
    write: (target) =>
      command(`claude mcp add --transport http misfire ${quote(target.url)}`, headerFlag(target)),
  },
  {
    name: "VS Code",
    caption: "Save as .vscode/mcp.json",
    write: (target) => formatJson({ servers: { misfire: { type: "http", ...server(target) } } }),
  },
  {
    name: "Cursor",
    caption: "Save as .cursor/mcp.json",
    write: (target) => formatJson({ mcpServers: { misfire: server(target) } }),
  },
  {
    name: "Inspector",
    caption: "Opens MCP Inspector on this server. It needs Node 22.19 or later",
    write: (target) =>
      command(
        "npx @modelcontextprotocol/inspector@2 --transport http --protocol-era auto",
        `--server-url ${quote(target.url)}`,
        headerFlag(target),
      ),
  },
  {
    name: "curl",
    caption: "Tool calls, in a revision that this run speaks",
    write: curl,
    beyond: beyondPosts,
  },
  {
    name: "TypeScript",
    caption: "Save as client.mts. Node 22.18 or later runs it as it is",
    write: typeScriptClient,
    beyond: beyondClient,
  },
];

function curl(target: Target): string {
  const { script, url } = target;
  const send = ({ headers, body }: Post, session?: string) =>
    command(
      `curl -sSiNL ${quote(url)}`,
      ...Object.entries({ ...bearer(target), ...headers }).map(
        ([name, value]) => `-H ${quote(`${name}: ${value}`)}`,
      ),
      session && `-H "Mcp-Session-Id: ${session}"`,
      `-d ${quote(body)}`,
    );
  return postsFor(script, toolCall(script), "curl", callsFor(script))
    .map((post, index, { length }) => {
      if (length === 1 || !script.server?.sessions) return send(post);
      if (index > 0) return send(post, "$session");
      const pick = `tr -d '\\r' | awk 'tolower($1) == "mcp-session-id:" { print $2 }'`;
      return `session=$(${send(post)} |\n  ${pick})`;
    })
    .join("\n\n");
}

export const agentPrompt = (script: Script) =>
  `Call the ${toolOf(script)} tool of the misfire MCP server. Then tell me exactly what came back, whether it worked, and anything you did about it.`;
