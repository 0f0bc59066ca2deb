import { expect } from "vitest";
import { until } from "../../support/peer.js";

const keptAlive = (beat) => ({
  event: true,
  params: { delayMs: 400, intervalMs: 10 },
  row: { status: 200, outcome: "result" },
  check({ call }) {
    const events = call.text.split("\n\n").slice(0, -1);
    expect(new Set(events.slice(0, -1))).toEqual(new Set([beat]));
    expect([events.length > 2, call.report.invocation]).toEqual([true, 1]);
  },
});

const compressed = (encoding) => ({
  event: true,
  row: { status: 200, outcome: "result" },
  check({ call }) {
    expect(call.headers["content-encoding"]).toBe(encoding);
    expect(JSON.parse(call.decoded)).toMatchObject({ id: call.id, result: { content: [{}] } });
  },
});

const denied = (status, check) => ({
  event: true,
  row: { status, outcome: "http_error", executed: false },
  check({ call }) {
    expect([call.status, call.headers["www-authenticate"]]).toEqual([status, undefined]);
    check(call);
  },
});

export const openStreamCases = {
  "stream.held_open": {
    async check({ peer, run }) {
      const call = peer.beginCall();
      await until(() => call.messages.length > 0);
      expect([call.report.invocation, (await peer.call()).report.invocation]).toEqual([1, 2]);
      expect([call.ending, (await run.facts()).openStreams]).toEqual([null, 1]);
      call.close();
      await expect.poll(run.facts).toMatchObject({ openStreams: 0, cancelled: false });
      expect((await run.calls())[0]).toMatchObject({
        outcome: "result",
        faults: ["frame", "wait"],
      });
    },
  },
  "stream.keepalive:comments": keptAlive(": keep-alive"),
  "stream.keepalive:ping_events": keptAlive("event: ping\ndata: ping"),
  "framing.compressed:brotli": compressed("br"),
  "framing.compressed:zstd": compressed("zstd"),
  "framing.compressed:false_length": {
    event: true,
    row: { status: 200, outcome: "malformed" },
    check({ call }) {
      expect(Number(call.headers["content-length"])).toBeGreaterThan(call.bytes.length);
      expect([call.ending, JSON.parse(call.decoded).id]).toEqual(["aborted", call.id]);
    },
  },
  "http.denied:bare_403": denied(403, ({ text }) => expect(text).toBe("")),
  "http.denied:null_id_401": denied(401, ({ json }) =>
    expect(json).toMatchObject({ id: null, error: { code: -32001 } }),
  ),
};
