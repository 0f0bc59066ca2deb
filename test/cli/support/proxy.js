import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

/**
 * An HTTP proxy in front of `server`, until the test ends. `respond(answer, response)` passes
 * the server's answer on, in whatever way the test wants of a proxy. A request for which
 * `drops(request)` is true loses its connection, and never arrives.
 */
export async function proxy(server, respond, drops = () => false) {
  const front = createServer((incoming, response) => {
    if (drops(incoming)) return incoming.socket.destroy();
    const { method, headers, url } = incoming;
    const onward = request(server.url + url, { method, headers, agent: false })
      .on("response", (answer) => respond(answer, response))
      .on("error", () => response.headersSent || response.writeHead(502).end());
    response.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => front.close().closeAllConnections());
  return { url: `http://127.0.0.1:${front.address().port}`, token: server.token };
}
