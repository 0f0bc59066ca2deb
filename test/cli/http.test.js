// The API's client, against servers that are not as a Misfire is.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Api } from "../../cli/api.ts";

async function apiOf(listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return new Api({ url: `http://127.0.0.1:${server.address().port}`, token: "token" });
}

const JSON_TYPE = { "content-type": "application/json" };

test.each(["POST", "PUT", "DELETE"])("the body of a %s arrives whole", async (method) => {
  const api = await apiOf(async (request, response) =>
    response.writeHead(200, JSON_TYPE).end(await text(request)),
  );
  expect(await api.request(method, "/", { name: "créer 🙂" })).toEqual({ name: "créer 🙂" });
});

test.each([
  ["hangs up", (response) => response.destroy(), /^Cannot reach http:.*hang up/],
  [
    "hangs up in mid-answer",
    (response) => response.writeHead(200, JSON_TYPE).write("{", () => response.destroy()),
    /^Cannot reach http:.*aborted/,
  ],
  ["is a web site", (response) => response.end("<html>"), /answered 200, and not as Misfire does/],
])("a server that %s is named as the cause", async (_, respond, message) => {
  const api = await apiOf((_, response) => respond(response));
  await expect(api.me()).rejects.toThrow(message);
});

test("a redirect leads to the catalog, and never takes the token along", async () => {
  const tokens = [];
  const moved = await apiOf(({ url, headers }, response) => {
    tokens.push(headers.authorization);
    response.writeHead(url === "/api/scenarios" ? 200 : 401, JSON_TYPE).end('{"scenarios":[]}');
  });
  const api = await apiOf(({ url }, response) =>
    response.writeHead(308, { location: moved.address.url + url }).end(),
  );
  expect(await api.scenarios()).toEqual([]);
  const advice = `redirects to ${moved.address.url}. Give Misfire's own URL.`;
  await expect(api.me()).rejects.toThrow(advice);
  await expect(api.arm({})).rejects.toThrow(advice);
  expect(tokens).toEqual([undefined, undefined]);
});
