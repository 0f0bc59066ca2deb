import type { Script } from "../../../worker/types.ts";
import { needsHandshake } from "../mcp/requests.ts";

const HANDSHAKE = ["open", "initialize", "notification", "notifications/initialized"];

/** What a person should know before they take the console's own call for a client's. */
export function caveatOf(script: Script, method: string): string {
  const { rules = [], server } = script;
  if (server?.upstream && method === "tools/call")
    return "Calls of your own server are real, so this names none of its tools: use your client.";
  if (server?.oauth) return "It does not go through OAuth: that part is for your client.";
  if (server?.sse) return "It posts to the URL, and does not go on to HTTP+SSE after the 405.";
  if (rules.some((rule) => rule.do.some(({ effect }) => effect === "process")))
    return "It uses HTTP, where no process can fail: give your client the stdio config.";

  const sent = ["*", "request", method, ...(needsHandshake(script) ? HANDSHAKE : [])];
  const inReach = rules.filter(({ when }) => sent.includes(when.method ?? "*"));
  if (rules.length > 0 && inReach.length === 0)
    return "This scenario strikes other requests, which your client will have to send.";

  const effects = inReach.flatMap((rule) => rule.do);
  if (effects.some((it) => it.effect === "cut" && (it.at ?? "start") === "start"))
    return "When a connection closes unanswered, a browser may send again by itself: see the rows.";
  return "That counts in this run: restart it to give your client the same start.";
}
