import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { Response } from "miniflare";
import { packageRoot } from "../package-root.ts";

const FOLDER = join(packageRoot, "dist/console");

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

/**
 * The console's files, as the Worker's ASSETS binding. Miniflare's own assets router would sit
 * in front of every MCP request too, and cost a third of the throughput.
 */
export async function serveAsset({ url }: { url: string }): Promise<Response> {
  // The URL parser has already resolved "..", and nothing here decodes escapes.
  const { pathname } = new URL(url);
  const file = extname(pathname) in TYPES ? pathname : "index.html";
  const body = await readFile(join(FOLDER, file)).catch(() => undefined);
  if (!body) return new Response("There is no such file.", { status: 404 });
  return new Response(body, { headers: { "content-type": TYPES[extname(file)] ?? "" } });
}
