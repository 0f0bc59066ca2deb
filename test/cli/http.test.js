// The API's client, against servers that are not as a Misfire is.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Api } from "../../cli/api.ts";
import { describeError } from "../../cli/errors.ts";
import { sharedAccount } from "../support/account.js";
import { stdioPeer } from "../support/channel-peer.js";

const server = sharedAccount();
const JSON_TYPE = { "content-type": "application/json" };
/** It leads to this machine, and is not a local server's address. */
const HOSTED = "0.0.0.0";

async function apiOf(host, listener) {
  const mock = createServer(listener);
  await once(mock.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => mock.close().closeAllConnections());
  return new Api({ url: `http://${host}:${mock.address().port}`, token: "secret\r\n" });
}

describe.each(["127.0.0.1", HOSTED])("at %s", (host) => {
  test.each(["POST", "PUT", "DELETE"])("the token and body of a %s arrive", async (method) => {
    const api = await apiOf(host, async (request, response) => {
      const heard = [request.headers.authorization, await text(request)];
      response.writeHead(200, JSON_TYPE).end(JSON.stringify(heard));
    });
    expect(await api.request(method, "/", "créer 🙂")).toEqual(["Bearer secret", '"créer 🙂"']);
  });

  test.each([
    ["hangs up", (response) => response.destroy(), /^Cannot reach http:.* \(.+\)/],
    [
      "hangs up in mid-answer",
      (response) => response.writeHead(200, JSON_TYPE).write("{", () => response.destroy()),
      /^Cannot reach http:.* \(.+\)/,
    ],
    ["is a web site", (response) => response.end("<html>"), /answered 200, and not as Misfire/],
  ])("a server that %s is named as the cause", async (_, respond, message) => {
    const api = await apiOf(host, (_, response) => respond(response));
    await expect(api.me()).rejects.toThrow(message);
  });
});

test("a hosted copy's redirect is followed", async () => {
  const api = await apiOf(HOSTED, ({ url }, response) =>
    url === "/moved"
      ? response.writeHead(200, JSON_TYPE).end('{"id":"run"}')
      : response.writeHead(307, { location: "/moved" }).end(),
  );
  expect(await api.arm({})).toEqual({ id: "run" });
});

test("a socket that lay idle while the process was blocked is not used again", async () => {
  const api = await apiOf("127.0.0.1", ({ socket }, response) =>
    response.writeHead(200, JSON_TYPE).end(`${socket.remotePort}`),
  );
  const first = await api.me();
  spawnSync("sleep", ["2.1"]);
  expect(await api.me()).not.toBe(first);
});

test("a stdio process does not take its client's proxy", async () => {
  const proxied = vi.fn((_, response) => response.writeHead(503).end());
  const { address } = await apiOf("127.0.0.1", proxied);
  const env = { NODE_USE_ENV_PROXY: "1", http_proxy: address.url, no_proxy: "", NO_PROXY: "" };
  const peer = stdioPeer(await server.arm("baseline"), "modern", { env });
  expect((await peer.call()).result).toHaveProperty("content");
  expect([await peer.close(), proxied.mock.calls]).toEqual([0, []]);
});

test("a refusal at each of a name's addresses gives them all", () => {
  const refusals = ["::1", "127.0.0.1"].map((address) => new Error(`ECONNREFUSED ${address}`));
  expect(describeError(new AggregateError(refusals))).toBe(
    "ECONNREFUSED ::1, ECONNREFUSED 127.0.0.1",
  );
});
