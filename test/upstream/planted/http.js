import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { tryParse } from "../../../core/json.ts";
import { httpHandler } from "./sound.js";

/** The sound server with a defect, in this process, until the test ends. Gives its URL. */
export async function plantedAt(defect, onTestFinished) {
  const handle = httpHandler(defect);
  const stop = () => server.close().closeAllConnections();
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const response = handle({ method, headers, path, message: tryParse(await text(incoming)) });
    const { status, json, events, open, dies } = response;
    if (dies) return stop();
    const type = events ? "text/event-stream" : json && "application/json";
    outgoing.writeHead(status, { ...(type && { "content-type": type }), ...response.headers });
    for (const { id, data } of events ?? [])
      outgoing.write(`retry: 1\n${id ? `id: ${id}\n` : ""}data: ${JSON.stringify(data) ?? ""}\n\n`);
    if (!open) outgoing.end(json && JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(stop);
  return `http://127.0.0.1:${server.address().port}/mcp`;
}
