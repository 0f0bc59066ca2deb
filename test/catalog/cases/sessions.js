import { expect } from "vitest";
import { pause, until } from "../../support/peer.js";

const expired = (status) => ({
  era: "legacy",
  params: { onInvocation: 2 },
  async check({ run, peer }) {
    const { session } = peer;
    const stream = peer.listen();
    await until(() => stream.status === 200);
    expect([
      (await peer.call()).status,
      (await peer.call()).status,
      (await peer.request("tools/list")).status,
    ]).toEqual([200, status, status]);
    expect((await stream.done).ending).toBe("clean");
    await peer.open();
    expect((await peer.call()).report.invocation).toBe(3);
    expect((await peer.call({}, { headers: { "mcp-session-id": session } })).status).toBe(status);
    expect(await run.story()).toContain("new handshake once");
  },
});

/** Every listening request gets the same, and calls go on working. */
const listening = (check, params) => ({
  params,
  async check({ run, peer, era }) {
    for (const stream of await Promise.all(Array.from({ length: 9 }, () => peer.listen().done)))
      check(stream, era);
    expect((await peer.call()).report.invocation).toBe(1);
    expect((await run.facts()).listens).toBe(9);
  },
});

function opensAndEnds(stream, era) {
  const messages = era === "modern" ? [{ method: "notifications/subscriptions/acknowledged" }] : [];
  expect(stream).toMatchObject({
    status: 200,
    headers: { "content-type": "text/event-stream" },
    messages,
    ending: "clean",
  });
}

/** A client of both eras probes first, whichever it ends up in. */
const legacyOnly = (refusal) => ({
  opens: false,
  async check({ run, peer, era }) {
    const probe = await (era === "modern" ? peer : run.peer("modern")).open();
    expect(probe).toMatchObject(refusal);
    const fallback = era === "legacy" ? peer : run.peer("legacy");
    expect((await fallback.open()).json.result.protocolVersion).toBe("2025-11-25");
    expect((await fallback.call()).report.invocation).toBe(1);
  },
});

export const sessionCases = {
  "session.healthy": {
    era: "legacy",
    async check({ run, peer }) {
      expect(peer.session).toMatch(/^[!-~]{20,}$/);
      const stream = peer.listen();
      await until(() => stream.status === 200);
      expect(stream.headers["content-type"]).toBe("text/event-stream");
      expect((await peer.call()).status).toBe(200);
      expect((await run.peer("legacy").call()).status).toBe(400);
      expect(stream.ending).toBeNull();
      expect((await peer.http("DELETE").done).status).toBe(200);
      expect((await stream.done).ending).toBe("clean");
      expect((await peer.call()).status).toBe(404);
    },
  },
  "session.expired:not_found": expired(404),
  "session.expired:bad_request": expired(400),
  "listen.closes:at_once": listening(opensAndEnds),
  "listen.closes:periodically": listening(
    (stream, era) => {
      opensAndEnds(stream, era);
      expect(stream.endedAt).toBeGreaterThanOrEqual(295);
    },
    { afterMs: 300 },
  ),
  "listen.refused:not_found": listening((stream) => expect(stream.status).toBe(404)),
  "listen.refused:bad_request": listening((stream) => expect(stream.status).toBe(400)),
  "listen.refused:json_200": listening((stream) =>
    expect(stream).toMatchObject({ status: 200, headers: { "content-type": "application/json" } }),
  ),
  "listen.healthy": {
    async check({ peer }) {
      const stream = peer.listen();
      await until(() => stream.status === 200);
      expect([(await peer.call()).status, stream.ending]).toEqual([200, null]);
    },
  },
  "listen.silent": {
    async check({ run, peer }) {
      const stream = peer.listen();
      await until(async () => (await run.facts()).listens === 1);
      expect((await peer.call()).status).toBe(200);
      await pause(300);
      expect([stream.status, stream.ending]).toEqual([null, null]);
    },
  },
  "version.legacy_only:bad_request": legacyOnly({
    status: 400,
    json: { id: 1, error: { code: -32000 } },
  }),
  "version.legacy_only:not_found": legacyOnly({ status: 404, text: "" }),
  "version.legacy_only:rpc_error": legacyOnly({
    status: 200,
    json: { id: 1, error: { code: -32601 } },
  }),
  "version.legacy_only:foreign_id": legacyOnly({
    status: 400,
    json: { id: "server-error", error: {} },
  }),
  "version.modern_only": {
    opens: false,
    async check({ peer, era }) {
      const answers = {
        modern: { status: 200, json: { result: { supportedVersions: ["2026-07-28"] } } },
        legacy: {
          status: 400,
          json: { error: { code: -32022, data: { supported: ["2026-07-28"] } } },
        },
      };
      expect(await peer.open()).toMatchObject(answers[era]);
      expect((await peer.call()).status).toBe(answers[era].status);
    },
  },
  "version.unknown": {
    opens: false,
    async check({ peer, era }) {
      const answers = {
        modern: {
          status: 400,
          json: {
            error: { code: -32022, data: { supported: ["2099-01-01"], requested: "2026-07-28" } },
          },
        },
        legacy: { status: 200, json: { result: { protocolVersion: "2099-01-01" } } },
      };
      expect(await peer.open()).toMatchObject(answers[era]);
    },
  },
};
