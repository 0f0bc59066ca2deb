import { expect } from "vitest";
import { pause, until } from "../../support/peer.js";

const SSE = { "content-type": "text/event-stream" };
const UNANSWERED = { status: 200, outcome: "no_answer" };
const ANSWERED = { status: 200, outcome: "result" };

const endsUnanswered = (ending) => ({
  event: true,
  row: UNANSWERED,
  async check({ run, peer, call }) {
    expect(call).toMatchObject({ status: 200, headers: SSE, messages: [], ending });
    await peer.call();
    expect(await run.facts()).toMatchObject({ executions: 2, retries: 1, repeatedExecutions: 1 });
  },
});

/** `before` is what has arrived when the stall begins. */
const stalls = (type, before) => ({
  params: { stallMs: 400 },
  event: true,
  row: ANSWERED,
  check({ call }) {
    expect(call.headers["content-type"]).toBe(type);
    const last = call.chunks.at(-1);
    expect(
      call.chunks
        .slice(0, -1)
        .map(({ bytes }) => bytes)
        .join(""),
    ).toMatch(before);
    expect(last.at).toBeGreaterThanOrEqual(395);
    expect(call.report.invocation).toBe(1);
  },
});

/** Makes the call, which is closed after one event id, and resumes it. */
async function resume(peer) {
  const call = await peer.call();
  expect(call).toMatchObject({
    ending: "clean",
    messages: [],
    text: expect.stringMatching(/^id: \S+\nretry: 200\ndata: \n\n$/),
  });
  return { call, resumed: await peer.http("GET", { "last-event-id": call.events[0].id }).done };
}

const progressOf = (call) =>
  call.messages
    .filter(({ method }) => method === "notifications/progress")
    .map(({ params }) => params);

const progress = (expected) => ({
  params: { intervalMs: 10 },
  event: true,
  row: ANSWERED,
  check: ({ call }) =>
    expect(progressOf(call)).toEqual(
      expected.map((progress) => ({ progressToken: "token", progress, total: 5 })),
    ),
});

export const streamCases = {
  "stream.ends_unanswered:clean": endsUnanswered("clean"),
  "stream.ends_unanswered:abort": endsUnanswered("aborted"),
  "stream.truncated:json": {
    event: true,
    row: UNANSWERED,
    check({ call }) {
      expect(call).toMatchObject({
        ending: "clean",
        headers: { "content-type": "application/json" },
        text: expect.stringMatching(/^\{"result":.{40}/),
      });
      expect(() => JSON.parse(call.text)).toThrow(SyntaxError);
    },
  },
  "stream.truncated:sse": {
    event: true,
    row: UNANSWERED,
    check: ({ call }) =>
      expect(call).toMatchObject({
        ending: "clean",
        headers: SSE,
        text: expect.stringMatching(/^event: message\ndata: \{[^\n]{40,}$/),
      }),
  },
  "stream.stalls:after_headers": stalls("text/event-stream", /^$/),
  "stream.stalls:mid_body": stalls("application/json", /^\{.{40,}[^}]$/),
  "stream.stalls:unterminated_event": stalls(
    "text/event-stream",
    /^event: message\ndata: \{.*\}\n$/,
  ),
  "stream.resume:replay": {
    era: "legacy",
    async check({ run, peer }) {
      const { call, resumed } = await resume(peer);
      expect(resumed).toMatchObject({
        ending: "clean",
        json: { id: call.id },
        report: { invocation: 1 },
      });
      expect(await run.facts()).toMatchObject({ resumes: 1, executions: 1 });
      expect((await run.rows()).slice(-2)).toMatchObject([
        UNANSWERED,
        { httpMethod: "GET", outcome: "result" },
      ]);

      const stranger = run.peer("legacy");
      await stranger.open();
      expect((await stranger.http("GET", { "last-event-id": call.events[0].id }).done).status).toBe(
        400,
      );
    },
  },
  "stream.resume:not_found": {
    era: "legacy",
    async check({ peer }) {
      expect((await resume(peer)).resumed.status).toBe(404);
      expect((await peer.call()).report.invocation).toBe(2);
    },
  },
  "stream.resume:closes_again": {
    era: "legacy",
    async check({ peer }) {
      const { call, resumed } = await resume(peer);
      const again = await peer.http("GET", { "last-event-id": resumed.events[0].id }).done;
      expect([resumed, again]).toMatchObject([
        { status: 200, messages: [] },
        { status: 200, messages: [] },
      ]);
      expect(new Set([call, resumed, again].map(({ events }) => events[0].id)).size).toBe(3);
    },
  },
  "stream.progress:steady": progress([1, 2, 3, 4, 5]),
  "stream.progress:backwards": progress([5, 4, 3, 2, 1]),
  "stream.progress:endless": {
    params: { intervalMs: 10 },
    async check({ run, peer }) {
      const call = peer.beginCall({ _meta: { progressToken: 9 } });
      await until(() => call.messages.length > 20);
      expect(progressOf(call)).toEqual(
        call.messages.map((_, index) => ({ progressToken: 9, progress: index + 1 })),
      );
      expect(await run.story()).toContain("1 stream open");

      call.close();
      await expect.poll(run.calls).toMatchObject([{ outcome: "no_answer", cancelled: true }]);
      const { injected } = await run.facts();
      await pause(100);
      expect(await run.facts()).toMatchObject({ injected, openStreams: 0 });
    },
  },
  "stream.notification_storm": {
    event: true,
    row: ANSWERED,
    check({ call }) {
      const kinds = call.messages.map((message) =>
        "id" in message ? "response" : message.method.split("/")[0],
      );
      expect(kinds).toEqual([...Array(2000).fill("notifications"), "response"]);
    },
  },
  "stream.stray_response": {
    event: true,
    row: ANSWERED,
    check: ({ call }) =>
      expect(call.messages).toMatchObject([
        { id: expect.toSatisfy((id) => id !== call.id), result: {} },
        { id: call.id, result: {} },
      ]),
  },
};
