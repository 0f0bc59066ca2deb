import { describe, expect, onTestFinished, test } from "vitest";
import { pause, peer } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import { SETTINGS, StandIns } from "./stand-ins.js";
import { freshAddress, member, Visitor } from "./visitor.js";

const DAILY_LIMIT = 130;
const standIns = new StandIns();
const server = sharedServer(
  { rateLimit: true, settings: { ...SETTINGS, DAILY_LIMIT: String(DAILY_LIMIT) } },
  standIns.adjust,
);
const join = (email) => member(server, standIns, email);

const repeat = (count, act) => Promise.all(Array.from({ length: count }, act));
const statusesOf = (answers) => [...new Set(answers.map(({ status }) => status))];
const from = (headers, url) => peer(url, "legacy", { headers });

/** Limits start afresh with the clock's minute or day, so a test must not straddle one. */
async function clearOf(periodMs, marginMs = 8000) {
  const left = periodMs - (Date.now() % periodMs);
  if (left < marginMs) await pause(left + 50);
}

test("an address gets 120 MCP requests a minute, and its burst of 429s is one row", async () => {
  const { me, api } = await join();
  const client = from(freshAddress(), me.link);
  await clearOf(60_000);
  expect(statusesOf(await repeat(120, () => client.request("ping")))).toEqual([200]);
  const refused = await repeat(10, () => client.call());
  expect(statusesOf(refused)).toEqual([429]);
  expect(refused[0].headers).toMatchObject({
    "misfire-refused": "rate_limited",
    "retry-after": expect.stringMatching(/^[1-9]\d?$/),
  });
  expect(await api.observations({ outcome: "refused" })).toMatchObject([{ status: 429 }]);
  expect((await from(freshAddress(), me.link).call()).report.invocation).toBe(1);
});

test("an account's daily limit holds from any address and past an erasure, for it alone", async () => {
  const { me, api, browser } = await join();
  const call = (url) => from(freshAddress(), url).request("ping");
  await clearOf(86_400_000);
  expect(statusesOf(await repeat(DAILY_LIMIT, () => call(me.link)))).toEqual([200]);
  const refused = await repeat(5, () => call(me.link));
  expect(statusesOf(refused)).toEqual([429]);
  expect(refused[0].json.error.message).toContain(`${DAILY_LIMIT} requests a day`);
  expect(await api.observations({ outcome: "refused" })).toHaveLength(1);

  await browser.erase();
  expect((await call((await join(me.email)).me.link)).status).toBe(429);
  expect((await call((await join()).me.link)).status).toBe(200);
});

test("an address gets 30 tries at signing in a minute, whichever way", async () => {
  const browser = new Visitor(server.url);
  const signIn = (who, token) => who.request("POST", "/auth/token", { token });
  await clearOf(60_000, 3000);
  expect(statusesOf(await repeat(30, () => signIn(browser, "wrong")))).toEqual([401]);
  const { status, headers } = await signIn(browser, server.token);
  expect([status, headers.has("retry-after")]).toEqual([429, true]);
  for (const path of ["/auth/google", "/auth/github/callback"])
    expect((await browser.get(path)).location).toBe("/#signin-error=rate_limited");
  expect((await signIn(new Visitor(server.url), server.token)).status).toBe(200);
});

test("an account can replace its tokens 30 times a minute", async () => {
  const { browser } = await join();
  const replace = () => browser.request("POST", "/api/me/token");
  expect(statusesOf(await repeat(30, replace))).toEqual([200]);
  expect((await replace()).json.error.message).toContain("30 token replacements a minute");
});

describe("feedback", () => {
  const send = (browser, message) => browser.request("POST", "/api/feedback", { message });

  test("is mailed as plain text, and can be answered", async () => {
    const { browser, me } = await join();
    const text = "<b>é</b>".repeat(250);
    expect((await send(browser, text)).status).toBe(204);
    expect(standIns.mail.at(-1)).toEqual({
      from: SETTINGS.FEEDBACK_FROM,
      to: [SETTINGS.FEEDBACK_TO],
      reply_to: me.email,
      subject: `Misfire feedback from ${me.email}`,
      text,
    });
  });

  test("from the owner has no address to answer", async () => {
    const browser = new Visitor(server.url);
    await browser.request("POST", "/auth/token", { token: server.token });
    expect((await send(browser, "From the owner")).status).toBe(204);
    expect(standIns.mail.at(-1)).not.toHaveProperty("reply_to");
  });

  test.each([
    ["It is empty", " \n"],
    ["It is longer than 2,000 characters", "x".repeat(2001)],
    ["Missing", undefined],
  ])("is refused with: %s", async (words, message) => {
    const { status, json } = await send((await join()).browser, message);
    expect(status).toBe(400);
    expect(json.error.message).toContain(`message: ${words}`);
  });

  test("that Resend does not take is not reported as sent, and spends none of the limit", async () => {
    standIns.down.add("api.resend.com");
    onTestFinished(() => standIns.down.clear());
    const { browser } = await join();
    for (let tries = 0; tries < 6; tries++) {
      const { status, json } = await send(browser, "Hello");
      expect([status, json.error.code]).toEqual([502, "send_failed"]);
    }
  });

  test("that gets no answer may have been sent, and a second try arrives once", async () => {
    const { browser } = await join();
    standIns.silent.add("api.resend.com");
    onTestFinished(() => standIns.silent.clear());
    expect((await send(browser, "Hello")).json.error.message).toContain("may have been sent");
    standIns.silent.clear();
    const sent = standIns.mail.length;
    await repeat(2, () => send(browser, "Hello"));
    expect(standIns.mail).toHaveLength(sent + 1);
  });

  test("is limited to 5 in ten minutes for each account", async () => {
    const { browser } = await join();
    const sent = standIns.mail.length;
    const answers = await repeat(7, () => send(browser, `Hello ${Math.random()}`));
    expect(answers.filter(({ status }) => status === 429)).toHaveLength(2);
    expect(standIns.mail).toHaveLength(sent + 5);
    expect((await send((await join()).browser, "Hello")).status).toBe(204);
  });
});
