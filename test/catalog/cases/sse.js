import { expect } from "vitest";
import { reportOf, ssePeer } from "../../support/channel-peer.js";

async function opened(run) {
  const peer = await ssePeer(run.url);
  expect(peer.endpoint.event).toBe("endpoint");
  expect((await peer.open()).result.protocolVersion).toBe("2024-11-05");
  return peer;
}

const endpoint = (check) => ({
  async check({ run }) {
    const peer = await opened(run);
    check(peer, new URL(run.url));
    expect(reportOf(await peer.call()).invocation).toBe(1);
  },
});

const dropped = (outcome, answers) => ({
  async check({ run }) {
    const peer = await opened(run);
    peer.beginCall();
    expect((await peer.stream.done).ending).toBe("clean");
    expect(peer.messages.filter(({ id }) => id === 2)).toHaveLength(answers);
    expect(await run.calls()).toMatchObject([{ status: 202, outcome, executed: true }]);
    expect((await peer.notify("notifications/initialized")).status).toBe(404);

    const next = await ssePeer(run.url);
    expect(next.endpoint.data).not.toBe(peer.endpoint.data);
    expect((await next.call()).error.message).toContain("Send initialize first");
    await next.open();
    expect(reportOf(await next.call()).scenarioId).toBe("sse.dropped");
    expect(await run.facts()).toMatchObject({ executions: 2, mistakes: { no_initialize: 1 } });
  },
});

export const sseCases = {
  "sse.healthy": {
    async check({ run }) {
      const refused = await run.peer("legacy").open();
      expect([refused.status, refused.headers.allow]).toEqual([405, "GET"]);
      expect(await run.reached()).toBe(false);

      const peer = await opened(run);
      expect(peer.endpoint.data).toMatch(/^\/mcp\/[^/]+\/messages\?sessionId=\w+$/);
      expect(reportOf(await peer.call()).invocation).toBe(1);
      expect(await peer.lastSent).toMatchObject({ status: 202, text: "" });
      expect(await run.facts()).toMatchObject({ openStreams: 1, retries: 0 });
      expect((await run.facts()).mistakes).toEqual({});
      peer.stream.close();
      await expect.poll(async () => (await run.facts()).openStreams).toBe(0);
    },
  },
  "sse.endpoint:relative": endpoint(({ endpoint }, url) =>
    expect(endpoint.data.split("?")[0]).toBe(`${url.pathname.slice("/mcp/".length)}/messages`),
  ),
  "sse.endpoint:absolute": endpoint(({ endpoint }, url) =>
    expect(endpoint.data.split("?")[0]).toBe(`${url}/messages`),
  ),
  "sse.endpoint:late": endpoint(({ stream }) => expect(stream.chunks[0].at).toBeGreaterThan(950)),
  "sse.dropped:idle": dropped("result", 1),
  "sse.dropped:mid_call": dropped("no_answer", 0),
};
