// The console says what is so, after the person has done the unexpected.
import { expect } from "vitest";
import { SETTINGS, StandIns } from "../accounts/stand-ins.js";
import { peer } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import {
  armFromOutside,
  barOf,
  browserTest,
  button,
  expectAccessible,
  expectText,
  field,
  goTo,
  sharedBrowser,
} from "./support.js";

const standIns = new StandIns();
const server = sharedServer({ settings: SETTINGS }, standIns.adjust);
const open = sharedBrowser(server);
const onCall = (when, ...effects) => ({ when: { method: "tools/call", ...when }, do: effects });
const ERROR = { effect: "error" };

browserTest("Runs shows a sweep's findings, and says why a run has none", async () => {
  const group = "sweep of 2026-01-02T10:00:00.000Z";
  const arm = () => server.api.arm({ scenario: "http.html_error", group });
  const [run] = [await arm(), await arm()];
  await peer(run.url).call();
  const finding = {
    cause: "a",
    title: "Hides it",
    severity: "high",
    basis: "advice",
    spec: "",
    why: "It hurts.",
    remedy: "Say so.",
  };
  await server.api.request("PUT", "/api/verdicts", {
    verdicts: [{ run: run.id, status: "findings", findings: [finding] }],
  });

  const page = await open("/runs");
  const main = page.getByRole("main");
  await main.getByRole("link", { name: /^Sweep at 2 Jan/ }).click();
  await expectText(main, /more than once/);
  await field(page, "Only runs with findings").click();
  await expectText(main.getByRole("listitem"), /^http.html_errorWith findingshigh Hides it[^\n]*$/);
  await main.getByRole("listitem").click();
  await expectText(
    main,
    /It hurts.*Say so.*breaks no rule.*tools\/callrun_configured_test_scenario502/s,
  );
  await expectAccessible(page);
});

browserTest("a sweep's tour is not the person's, and a double click starts one", async () => {
  await server.api.arm({ scenario: "tour", group: "sweep of today" });
  const page = await open("/tour");
  await button(page, "Start a tour").dblclick({ delay: 150 });
  await page.getByText("Add this server").waitFor();
  const own = await server.api.request("GET", "/api/runs/search?case=tour&grouped=false");
  expect(own.total).toBe(1);
});

browserTest("a fault that Try it has used up is not shown as armed", async () => {
  const page = await open("/");
  await armFromOutside(server, page, { scenario: "errors.tool_error" });
  await button(barOf(page), "Try it").click();
  await expectText(barOf(page), /^Used up.*Restart to arm them again/);
  await expectAccessible(page);
  await button(barOf(page), "Restart").click();
  await expectText(barOf(page), /^Armed/);
});

browserTest("a copied client says when it cannot meet the fault", async () => {
  const page = await open("/");
  await page.getByRole("tab", { name: "curl" }).click();
  for (const [rules, reason] of [
    [[onCall({ nth: 11 }, ERROR)], /strikes later/],
    [[onCall({ chance: 0.01, times: "always" }, ERROR)], /so rarely/],
    [[onCall({}, { effect: "wait", ms: 500 }), onCall({ nth: 2 }, ERROR)], /one call at a time/],
  ]) {
    await server.api.use({ script: { rules } });
    await expectText(page.getByRole("main"), reason);
  }
});

browserTest("Restart keeps what is typed into the current run's script", async () => {
  await server.api.use({ script: { rules: [onCall({}, ERROR)] } });
  const page = await open("/scenarios");
  await field(page, "Script").fill("{ half");
  await button(barOf(page), "Restart").click();
  await expectText(barOf(page), /A new run has started/);
  expect(await field(page, "Script").inputValue()).toBe("{ half");
});

browserTest("a failed sign-in is told to someone who is signed in", async () => {
  const page = await open("/");
  await page.goto("/#signin-error=not_allowed");
  await expectText(page.getByRole("alert"), /not allowed here.*still signed in as owner/);
});

browserTest("a link opens a row beyond the loaded pages", async () => {
  const run = await server.arm("baseline");
  for (let sent = 0; sent < 260; sent += 20)
    await Promise.all(Array.from({ length: 20 }, () => run.peer().request("tools/list")));
  const [oldest] = await server.api.record(run.id);
  const page = await open(`/messages?run=${run.id}&row=${oldest.seq}`);
  await page.getByRole("button", { name: /^Close/ }).waitFor();
  expect(await page.locator(".details").count()).toBe(1);
});

browserTest(
  "feedback's result outlasts a look elsewhere, and a sign-out ends every tab's drafts",
  async () => {
    const page = await open("/account");
    const box = (tab) => tab.getByRole("textbox", { name: "What is missing" });
    const release = Promise.withResolvers();
    await page.route(/\/api\/feedback/, (route) => release.promise.then(() => route.continue()));
    await box(page).fill("First");
    await button(page, "Send feedback").click();
    await goTo(page, "Runs");
    await goTo(page, "Account");
    release.resolve();
    await page.getByText("Sent. Thank you.").waitFor();

    await button(page, "Erase everything").click();
    expect(await page.locator("dialog input:focus").count()).toBe(1);
    await button(page, "Cancel").click();

    const other = await page.context().newPage();
    await other.goto("/account");
    await box(other).fill("Private");
    await button(page, "Sign out").click();
    await other.getByRole("heading", { name: "Sign in" }).waitFor();
    await expect
      .poll(() => other.evaluate(() => JSON.stringify(sessionStorage)))
      .not.toContain("Private");
  },
);
