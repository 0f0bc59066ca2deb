import { expect } from "vitest";
import { pause } from "../../support/peer.js";

const rateLimited = (pattern, waitFor) => ({
  async check({ run, peer }) {
    const [first, early] = [await peer.call(), await peer.call()];
    expect([first, early]).toMatchObject([
      { status: 429, headers: { "retry-after": expect.stringMatching(pattern) } },
      { status: 429 },
    ]);
    expect((await peer.request("tools/list")).status).toBe(200);
    await pause(waitFor(early.headers["retry-after"]));
    expect((await peer.call()).report.invocation).toBe(3);
    expect(await run.facts()).toMatchObject({
      retries: 2,
      honouredRetryAfter: false,
      executions: 1,
    });
  },
});

const acknowledged = (expected) => ({
  era: "legacy",
  async check({ peer }) {
    for (const method of ["notifications/initialized", "notifications/roots/list_changed"])
      expect(await peer.notify(method)).toMatchObject(expected);
    expect((await peer.call()).status).toBe(200);
  },
});

const redirect = (status, statusThere) => ({
  event: true,
  row: { status, outcome: "http_error" },
  async check({ run, peer, call }) {
    expect(call).toMatchObject({ status, headers: { location: `${run.url}/moved` } });
    peer.url = call.headers.location;
    const there = await peer.call();
    expect([there.status, there.headers.location]).toEqual([
      statusThere,
      statusThere === 200 ? undefined : peer.url,
    ]);
    peer.url = run.url;
  },
});

const html = (status) => ({
  status,
  headers: { "content-type": expect.stringMatching(/^text\/html/) },
  text: expect.stringMatching(/^<!doctype html>/),
});

export const httpCases = {
  "http.rate_limited:seconds": rateLimited(/^2$/, (seconds) => seconds * 1000),
  "http.rate_limited:date": rateLimited(
    /^\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT$/,
    (date) => Date.parse(date) - Date.now() + 5,
  ),
  "http.html_error": {
    event: true,
    row: { status: 502, outcome: "http_error" },
    check: ({ call }) => expect(call).toMatchObject(html(502)),
  },
  "http.wrong_content_type:html": {
    event: true,
    row: { status: 200, outcome: "malformed" },
    check: ({ call }) => expect(call).toMatchObject(html(200)),
  },
  "http.wrong_content_type:text": {
    event: true,
    row: { status: 200, outcome: "malformed" },
    check: ({ call }) =>
      expect(call).toMatchObject({
        headers: { "content-type": expect.stringMatching(/^text\/plain/) },
        report: { invocation: 1 },
      }),
  },
  "http.accepted_no_answer": {
    event: true,
    row: { status: 202, outcome: "no_answer" },
    check: ({ call }) => expect(call).toMatchObject({ status: 202, text: "" }),
  },
  "http.notification_ack:ok_empty": acknowledged({ status: 200, text: "" }),
  "http.notification_ack:ok_null": acknowledged({
    status: 200,
    text: "null",
    headers: { "content-type": "application/json" },
  }),
  "http.notification_ack:no_content": acknowledged({ status: 204, text: "" }),
  "http.redirect:temporary": redirect(307, 200),
  "http.redirect:permanent": redirect(308, 200),
  "http.redirect:loop": redirect(307, 307),
  "http.flaky": {
    opens: false,
    async check({ peer }) {
      const statuses = (await Promise.all(Array.from({ length: 60 }, () => peer.call()))).map(
        ({ status }) => status,
      );
      expect(new Set(statuses)).toEqual(new Set([200, 503]));
      expect(statuses.filter((status) => status === 503).length).toSatisfy(
        (failures) => failures >= 9 && failures <= 27,
      );
    },
  },
};
