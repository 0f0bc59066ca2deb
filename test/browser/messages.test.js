import { text } from "node:stream/consumers";
import { beforeEach, expect } from "vitest";
import { probeOf, withProbe } from "../support/probe.js";
import { onCall, sharedServer } from "../support/server.js";
import {
  armCurrent,
  armFromOutside,
  barOf,
  browserTest,
  button,
  expectAccessible,
  expectText,
  field,
  rowsOf,
  sharedBrowser,
} from "./support.js";

const server = sharedServer({}, withProbe);
const open = sharedBrowser(server);

beforeEach(() => server.fetch("/api/observations", { method: "DELETE" }));

const feed = (page) => page.locator(".feed");
const shownSeqs = (page) =>
  rowsOf(page).evaluateAll((rows) => rows.map((row) => Number(row.dataset.seq)));
const recordedSeqs = async (filter = {}) =>
  (await server.api.observations(filter)).map(({ seq }) => seq);

browserTest("a lost connection leaves no gap, no duplicate and no stale row", async () => {
  let socket;
  let down = false;
  const page = await open("/messages", {
    prepare: (page) =>
      page.routeWebSocket(/\/live\?/, (route) => {
        socket = route;
        return down ? route.close() : route.connectToServer();
      }),
  });
  await expectText(feed(page), /Live/);
  const hanging = await server.arm(onCall({ effect: "wait", ms: 60_000 }));
  const peer = (await server.arm("baseline")).peer();
  hanging.peer().beginCall();
  await expectText(rowsOf(page), /Pending/);

  down = true;
  await socket.close();
  await expectText(feed(page), /Reconnecting/);
  await hanging.end();
  for (let sent = 0; sent < 4; sent++) await peer.call();
  expect(await rowsOf(page).count()).toBe(1);

  // The read after the reconnection is held up, so that it is out of date when it arrives.
  const read = Promise.withResolvers();
  const release = Promise.withResolvers();
  await page.route(/\/api\/observations\?/, async (route) => {
    const response = await route.fetch();
    read.resolve();
    await release.promise;
    await route.fulfill({ response });
  });
  down = false;
  await read.promise;
  await peer.call();
  await expect.poll(() => rowsOf(page).count()).toBe(2);
  release.resolve();

  await expect.poll(() => rowsOf(page).count()).toBe(6);
  expect(await shownSeqs(page)).toEqual(await recordedSeqs());
  await expectText(rowsOf(page).last(), /Refused/);
});

browserTest("each filter holds live rows to what the API gives, and lives in the URL", async () => {
  const page = await open("/messages", { timezoneId: "Asia/Kolkata" });
  const [failing, healthy] = [
    await server.arm("errors.jsonrpc_error", { times: "always" }),
    await server.arm("baseline"),
  ];
  const traffic = () =>
    Promise.all([
      failing.peer().call(),
      healthy.peer().request("prompts/list"),
      healthy.peer("legacy", { headers: { "user-agent": "wire-tester" } }).request("ping"),
    ]);
  await traffic();

  for (const [label, name, value] of [
    ["Run", "run", failing.id],
    ["Outcome", "outcome", "rpc_error"],
    ["Category", "category", "prompts"],
    ["Phase", "phase", "tool_execution"],
    ["Method", "method", "ping"],
    ["Caller", "caller", "wire-test"],
  ]) {
    const read = page.waitForResponse(new RegExp(`observations\\?${name}=`));
    const control = field(page, label);
    await (name === "method" || name === "caller"
      ? control.fill(value)
      : control.selectOption(value));
    await read;
    await traffic();
    expect(page.url()).toBe(`${server.url}/messages?${name}=${value}`);
    const expected = await recordedSeqs({ [name]: value });
    await expect
      .poll(() => page.getByRole("table").getAttribute("aria-rowcount"))
      .toBe(String(expected.length + 1));
    expect(await shownSeqs(page)).toEqual(expected);
    await button(page, "Remove filters").click();
  }

  await field(page, "To").fill("2020-01-01T05:30");
  await page.getByText("No message matches").waitFor();
  expect(new URL(page.url()).searchParams.get("to")).toBe("2020-01-01T00:00:59.999Z");
  await field(page, "From").fill("2021-01-01T00:00");
  await expectText(page.getByRole("alert"), /later than "to"/);
});

browserTest("a client's text stays text, on screen and in the export", async () => {
  const caller = '=cmd|"<img src=x onerror=alert(1)>"';
  const run = await server.arm("baseline");
  await run.peer().call();
  await run.peer("legacy", { headers: { "user-agent": caller } }).request("<b>bold</b>");
  const page = await open("/messages?phase=protocol");
  await rowsOf(page).click();
  expect(await page.locator("dd", { hasText: caller }).count()).toBe(2);
  await expectText(rowsOf(page), /<b>bold<\/b>/);
  expect(await page.locator("main :is(img, b)").count()).toBe(0);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as CSV" }).click();
  const [, ...lines] = (await text(await (await download).createReadStream())).trim().split("\r\n");
  expect(lines).toEqual([expect.stringContaining(`"'=cmd|`)]);

  await button(page, "Clear").click();
  await button(page.getByRole("dialog"), "Clear").click();
  await page.getByText("No message matches").waitFor();
  expect(await recordedSeqs()).toEqual([]);
});

browserTest("a failure that claims success is not green", async () => {
  await armCurrent(server, { scenario: "result.false_success" });
  const page = await open("/messages");
  const tryIt = button(barOf(page), "Try it");
  const tones = () => rowsOf(page).evaluateAll((rows) => rows.map((row) => row.dataset.tone));
  await tryIt.click();
  await expect.poll(tones).toEqual(["fault"]);
  await tryIt.click();
  await expect.poll(tones).toEqual(["good", "fault"]);
});

browserTest("a newcomer has a first fault on screen in two clicks", async () => {
  await armCurrent(server, { scenario: "baseline" });
  const page = await open("/");
  await button(page, "A rate limit").click();
  await button(page, "A rate limit").and(page.locator("[aria-pressed=true]")).waitFor();
  expect(await page.locator(".starters button").count()).toBe(3);
  await button(page.getByRole("main"), "Try it").click();
  await expectText(rowsOf(page), /429HTTP errorInjected: reply/);
  await expectAccessible(page);
});

browserTest("the console's own call shows a question, and says what it cannot show", async () => {
  await armCurrent(server, { scenario: "elicitation.approval" });
  const page = await open("/messages");
  await button(barOf(page), "Try it").click();
  await expectText(rowsOf(page), /Input required/);
  for (const [scenario, caveat] of [
    ["listen.closes", /strikes other requests/],
    ["errors.connection_close", /a browser may send again/],
  ]) {
    await armFromOutside(server, page, { scenario });
    await button(barOf(page), "Try it").click();
    await expectText(barOf(page), caveat);
  }
});

browserTest("the console can give up on a call that hangs", async () => {
  await armCurrent(server, {
    scenario: "timeout.cooperative_deadline",
    params: { delayMs: 60_000 },
  });
  const page = await open("/");
  await button(page.getByRole("main"), "Try it").click();
  await expectText(rowsOf(page), /Pending/);
  await button(page, "Give up").click();
  await expectText(rowsOf(page), /No answer.*cancelled/);
});

browserTest("10,000 rows can be reached by keyboard, with few of them in the page", async () => {
  const peer = (await server.arm("baseline")).peer();
  await peer.call();
  const [seq] = await recordedSeqs();
  await (await probeOf(server)).multiply(seq + 9999);
  const page = await open("/messages");
  const focused = () => page.evaluate(() => document.activeElement.closest("tr")?.ariaRowIndex);
  await expectText(feed(page), /Live/);
  await rowsOf(page).first().getByRole("button").focus();
  await expect.poll(() => page.keyboard.press("End").then(focused)).toBe("10001");
  await page.getByText("10,000 messages", { exact: true }).waitFor();
  expect(await rowsOf(page).count()).toBeLessThan(40);

  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowUp");
  await expectText(page.locator(".details"), new RegExp(`seq${seq + 1}at`));

  const selected = page.locator('tr[aria-current="true"]');
  const place = await selected.boundingBox();
  await peer.call();
  await page.getByText("10,001 messages").waitFor();
  expect(await selected.boundingBox()).toEqual(place);
  await page.keyboard.press("Escape");
  await page.locator(".details").waitFor({ state: "detached" });
});

browserTest(
  "a row shows its mistake with the clause, and the retry that the server saw",
  async () => {
    const run = await server.arm("errors.jsonrpc_error");
    await run.peer().call();
    await run.peer().call({ arguments: { message: "another call" } });
    await run.peer("modern", { headers: { accept: "*/*" } }).call();
    const page = await open(`/messages?run=${run.id}`);
    await expectText(rowsOf(page), /mistake.*Sent again after/);
    expect(
      await rowsOf(page)
        .filter({ hasText: /mistake|Sent again/ })
        .count(),
    ).toBe(1);

    await rowsOf(page).first().getByRole("button").click();
    const clause = page.getByRole("link", { name: "The clause" });
    expect(await clause.getAttribute("href")).toMatch(/2026-07-28.*#sending-messages$/);
    await expectAccessible(page);
  },
);
