import { expect } from "vitest";

const ANSWERED = { status: 200, outcome: "result" };
const isUtf8 = (bytes) => Buffer.from(bytes.toString()).equals(bytes);

/** Every answer is in the dialect, and an independent parser reads one message from it. */
const dialect = (pattern, check = () => {}) => ({
  async check({ peer }) {
    for (const answer of [
      await peer.open(),
      await peer.request("tools/list"),
      await peer.call(),
      await peer.call(),
    ]) {
      expect(answer).toMatchObject({
        headers: { "content-type": "text/event-stream" },
        text: expect.stringMatching(pattern),
        messages: [{ id: answer.id, result: {} }],
      });
      check(answer);
    }
  },
});

export const framingCases = {
  "framing.sse:crlf": dialect(/^event: message\r\ndata: [^\r\n]+\r\n\r\n$/),
  "framing.sse:cr": dialect(/^event: message\rdata: [^\r\n]+\r\r$/),
  "framing.sse:comments": dialect(/^:.*\n\nevent: message\n:.*\ndata: .+\n\n$/),
  "framing.sse:priming_event": dialect(/^id: \S+\ndata: ?\n\nevent: message\n/),
  "framing.sse:data_only": dialect(/^data: .+\n\n$/),
  "framing.sse:multiline_data": dialect(/^event: message\n(data: .+\n){5,}\n$/),
  "framing.sse:retry_field": dialect(/^retry: \d+\n\nevent: message\n/),
  "framing.sse:unknown_event": dialect(/^event: heartbeat\ndata: [^{].*\n\nevent: message\n/),
  "framing.sse:split_chunks": dialect(/^event: message\ndata: .+\n\n$/, ({ chunks }) => {
    expect(Math.max(...chunks.map(({ bytes }) => bytes.length))).toBe(17);
  }),
  "framing.unicode:line_separators": {
    event: true,
    row: ANSWERED,
    check({ call }) {
      expect(call.headers["content-type"]).toBe("text/event-stream");
      for (const hex of ["e280a8", "e280a9", "c285"])
        expect(call.bytes.includes(hex, 0, "hex")).toBe(true);
    },
  },
  "framing.unicode:split_characters": {
    event: true,
    row: ANSWERED,
    check({ call }) {
      expect(call.chunks.map(({ bytes }) => isUtf8(bytes))).toEqual(Array(5).fill(false));
      expect(call.report.text).toBe("é € 漢 🔥");
    },
  },
  "framing.unicode:invalid_utf8": {
    event: true,
    row: { status: 200, outcome: "malformed" },
    check: ({ call }) =>
      expect([isUtf8(call.bytes), call.report.text]).toEqual([
        false,
        expect.stringMatching(/^before \uFFFD+ after$/),
      ]),
  },
  "framing.compressed:gzip": {
    event: true,
    row: ANSWERED,
    check({ call }) {
      expect([call.headers["content-encoding"], JSON.parse(call.decoded).id]).toEqual([
        "gzip",
        call.id,
      ]);
    },
  },
  "framing.compressed:false_gzip": {
    event: true,
    row: { status: 200, outcome: "malformed" },
    check: ({ call }) =>
      expect([call.headers["content-encoding"], JSON.parse(call.text).id]).toEqual([
        "gzip",
        call.id,
      ]),
  },
  "framing.slow_drip": {
    params: { chunkBytes: 16, chunkDelayMs: 15 },
    event: true,
    row: ANSWERED,
    check({ call }) {
      expect(call.chunks).toHaveLength(Math.ceil(call.bytes.length / 16));
      expect(call.endedAt).toBeGreaterThanOrEqual((call.chunks.length - 1) * 14);
      expect(call.report.invocation).toBe(1);
    },
  },
};
