import { afterAll, beforeAll } from "vitest";
import { Api } from "../../cli/api.ts";
import { startLocalServer } from "../../cli/local/server.ts";
import { peer } from "./peer.js";

/** Starts the built Worker on workerd, behind a real socket. */
export async function start(options, adjust) {
  const server = await startLocalServer(options, adjust);
  return { ...server, ...helpers(server) };
}

/** One server for the tests of a file. Its members are there once the tests run. */
export function sharedServer(options, adjust) {
  const server = {};
  beforeAll(async () => void Object.assign(server, await start(options, adjust)));
  afterAll(() => server.stop?.());
  return server;
}

/** The API of the account whose token this is, and shortcuts on it. */
export function helpers({ url, token }) {
  const api = new Api({ url, token });
  return {
    api,
    /** A bare request to the server, as this account. `body` goes as JSON unless it is text. */
    fetch: (path, { body, headers, ...init } = {}) =>
      fetch(url + path, {
        ...init,
        headers: { authorization: `Bearer ${token}`, ...headers },
        body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
      }),
    /** An isolated run of a scenario id with its parameters, or of a script. */
    async arm(what, params) {
      const run = await api.arm(
        typeof what === "string" ? { scenario: what, params } : { script: what },
      );
      const rows = async (filter) =>
        (await api.observations({ run: run.id, limit: 1000, ...filter })).reverse();
      return {
        ...run,
        peer: (era, options) => peer(run.url, era, options),
        /** Oldest first. */
        rows,
        calls: () => rows({ method: "tools/call" }),
        facts: async () => (await api.run(run.id)).facts,
        story: async () => (await api.run(run.id)).story.join(" "),
        reached: async () => (await api.run(run.id)).reached,
        end: () => api.end(run.id),
      };
    },
  };
}

/** A script whose one rule gives the first tool call these effects. */
export const onCall = (...effects) => ({
  rules: [{ when: { method: "tools/call" }, do: effects }],
});

/** A rule that gives every request of a method these effects. */
export const always = (method, ...effects) => ({ when: { method, times: "always" }, do: effects });
