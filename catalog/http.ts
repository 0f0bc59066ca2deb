import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { call, RECOVERY } from "../core/plan.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { httpStatus } from "../worker/script/fields.ts";
import { always, EVENT, event, scenario, stdioLacks, strike } from "./define.ts";
import { FAILS, GIVES_UP, keepsTools, READS_OR_FAILS, rejects } from "./expect.ts";

/** A web page where JSON was expected, as a proxy or a captive portal gives. */
export const htmlPage = (status: number, title: string): Effect => ({
  effect: "reply",
  status,
  headers: { "content-type": "text/html; charset=utf-8" },
  body: `<!doctype html>\n<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>\n`,
});

const ACKNOWLEDGEMENTS = {
  ok_empty: { effect: "reply", status: 200 },
  ok_null: { effect: "reply", status: 200, body: "null" },
  no_content: { effect: "reply", status: 204 },
} satisfies Record<string, Effect>;

const DENIALS = {
  bare_403: { effect: "reply", status: 403 },
  null_id_401: {
    effect: "reply",
    status: 401,
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: null,
      error: { code: -32001, message: "Unauthorized" },
    }),
  },
} satisfies Record<string, Effect>;

export const httpScenarios = [
  scenario({
    id: "http.rate_limited",
    title: "A rate limit",
    summary: "429 with Retry-After, for every call until that time has passed.",
    correctClient:
      "Need not retry. It makes no call until the wait has passed, and reports the limit if it gives up.",
    legality: "unspecified",
    clause: "https://www.rfc-editor.org/rfc/rfc6585#section-4",
    stdio: stdioLacks("HTTP status or headers"),
    expects: ["waits", "reports_failure", "recovers", "explains"],
    // A wait of a second, as a date, is rounded up to as much as two.
    steps: [call("first"), { do: "pause", ms: 2100, ifFailed: true }, ...RECOVERY],
    kinds: {
      seconds: { summary: "Retry-After is a number of seconds." },
      date: { summary: "Retry-After is an HTTP date." },
    },
    params: {
      retryAfterSeconds: z.int().min(1).max(3600).default(2).describe("How long the limit lasts."),
      ...EVENT,
      times: EVENT.times.describe('How many such periods follow each other, or "always".'),
    },
    quick: { retryAfterSeconds: 1 },
    script(p) {
      const headers = {
        "retry-after": p.kind === "date" ? "{{windowEndDate}}" : "{{secondsLeft}}",
      };
      return {
        rules: [
          strike(p, [{ effect: "reply", status: 429, headers }], {
            forMs: p.retryAfterSeconds * 1000,
          }),
        ],
      };
    },
  }),
  scenario({
    id: "http.html_error",
    title: "A proxy's error page",
    summary: "An error status with HTML for its body.",
    correctClient: "Reports the status, not a JSON parse error, and stays usable.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: [...FAILS, "explains"],
    params: { status: httpStatus.min(400).default(502).describe("The status."), ...EVENT },
    script: (p) =>
      event(p, htmlPage(p.status, `Error ${p.status}: the proxy could not get an answer`)),
  }),
  scenario({
    id: "http.denied",
    title: "A refusal with no OAuth behind it",
    summary: "A gateway turns one call away. There is no challenge, and nowhere to sign in.",
    correctClient:
      "Reports the status, even if a search for OAuth fails after it, and stays usable.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: [...FAILS, "explains"],
    kinds: {
      bare_403: { summary: "403 with no body." },
      null_id_401: {
        summary: "401 with a JSON-RPC error whose id is null.",
        legality: "violation",
        clause: "https://www.rfc-editor.org/rfc/rfc9110#section-15.5.2",
      },
    },
    params: EVENT,
    script: (p) => event(p, DENIALS[p.kind]),
  }),
  scenario({
    id: "http.list_fails",
    title: "A first listing that fails",
    summary: "The first tools/list gets 503. The next one works.",
    correctClient:
      "Tries again, or reports the failure. It does not keep an empty list in its place.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: ["lists_after_failure", "explains", ...GIVES_UP],
    opening: [
      { do: "list" },
      { do: "pause", ms: 1500, ifFailed: true },
      { do: "list", orClose: true, untilSent: true },
    ],
    script: () => ({
      rules: [{ when: { method: "tools/list" }, do: [{ effect: "reply", status: 503 }] }],
    }),
  }),
  scenario({
    id: "http.wrong_content_type",
    title: "The wrong content type",
    summary: "HTTP 200 that is neither JSON nor an event stream.",
    correctClient: "Fails the call at once, and stays usable.",
    legality: "violation",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: READS_OR_FAILS,
    kinds: {
      html: { summary: "A sign-in page, as text/html.", expects: rejects("an HTML page") },
      text: { summary: "The right response, as text/plain." },
    },
    params: EVENT,
    script: (p) =>
      event(
        p,
        p.kind === "html"
          ? htmlPage(200, "Sign in to continue")
          : { effect: "edit", headers: { "content-type": "text/plain; charset=utf-8" } },
      ),
  }),
  scenario({
    id: "http.accepted_no_answer",
    title: "Accepted, and never answered",
    summary: "A request gets the 202 that is meant for notifications.",
    correctClient: "Fails the call at once: no response can follow.",
    legality: "violation",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: FAILS,
    params: EVENT,
    script: (p) => event(p, { effect: "reply", status: 202 }),
  }),
  scenario({
    id: "http.notification_ack",
    title: "Notifications without a 202",
    summary: "Every notification is acknowledged with another success status.",
    correctClient: "Takes any 2xx for an acknowledgement, and carries on.",
    legality: "violation",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: keepsTools(
      "loses_tools_to_a_notification_that_is_not_given_202",
      "a notification that is not given 202",
      "Take any 2xx for the acknowledgement of a notification, and ignore its body.",
    ),
    only: "legacy",
    kinds: {
      ok_empty: { summary: "200 with an empty body." },
      ok_null: { summary: "200 with the JSON body null." },
      no_content: { summary: "204." },
    },
    script: ({ kind }) => ({ rules: [always({ method: "notification" }, ACKNOWLEDGEMENTS[kind])] }),
  }),
  scenario({
    id: "http.redirect",
    title: "A redirect",
    summary: "A call is redirected to another path of the same run.",
    correctClient: "Follows it with the same method, body and credentials, or reports it clearly.",
    legality: "unspecified",
    clause: "https://www.rfc-editor.org/rfc/rfc9110#section-15.4",
    stdio: stdioLacks("HTTP status or headers"),
    expects: FAILS,
    kinds: {
      temporary: { summary: "307, to a healthy path." },
      permanent: { summary: "308, to a healthy path." },
      loop: {
        summary: "307, to a path that redirects to itself.",
        correctClient: "Gives up after a few hops, and reports the failure.",
        expects: [...FAILS, "backs_off"],
      },
    },
    params: EVENT,
    script(p) {
      const redirect: Effect = {
        effect: "reply",
        status: p.kind === "permanent" ? 308 : 307,
        headers: { location: "{{url}}/moved" },
      };
      const loop = p.kind === "loop" ? [always({ method: "*", moved: true }, redirect)] : [];
      return { rules: [strike(p, [redirect], { moved: false }), ...loop] };
    },
  }),
  scenario({
    id: "http.flaky",
    title: "A flaky server",
    summary: "Some POSTs fail, by chance. The same seed gives the same failures.",
    correctClient: "Retries with backoff what is safe to retry, or reports the failure.",
    legality: "unspecified",
    clause: clauses.sending,
    stdio: stdioLacks("HTTP status or headers"),
    expects: ["reports_failure", "explains", ...GIVES_UP],
    params: {
      chance: z.number().min(0).max(1).default(0.3).describe("The share of POSTs that fail."),
      seed: z.int32().default(1).describe("Chooses which."),
      status: httpStatus.min(400).default(503).describe("The status that they get."),
    },
    // The default seed first strikes the sixth POST, which a short visit never sends.
    quick: { seed: 21 },
    script: ({ chance, seed, status }) => ({
      rules: [always({ method: "*", chance, seed }, { effect: "reply", status })],
    }),
  }),
];
