import { expect } from "vitest";
import { peer } from "../support/peer.js";
import { sharedServer } from "../support/server.js";
import {
  browserTest,
  button,
  expectAccessible,
  expectText,
  field,
  sharedBrowser,
} from "./support.js";

const server = sharedServer();
const open = sharedBrowser(server);

browserTest(
  "a run is found among a sweep's by its case or label, and tells what happened",
  async () => {
    const group = "sweep of today";
    const wanted = await server.api.arm({
      scenario: "http.html_error",
      label: "<i>first</i>",
      group,
    });
    // A legacy call with no handshake before it is a mistake.
    await peer(wanted.url, "legacy").call();
    for (let count = 0; count < 60; count++) await server.api.arm({ scenario: "baseline", group });

    const page = await open("/runs");
    const lines = page.getByRole("main").getByRole("listitem");
    await lines.filter({ hasText: "61 runs" }).click();
    await expect.poll(() => lines.count()).toBe(50);
    await expectAccessible(page);
    await button(page, "Older").click();
    await expectText(lines.last(), /http\.html_error/);
    await button(page, "Newest").click();
    await expect.poll(() => lines.count()).toBe(50);
    expect((await page.getByRole("heading", { level: 1 }).boundingBox()).y).toBeGreaterThan(0);
    expect(await page.locator("h1:focus").count()).toBe(1);

    for (const words of ["HTML_error", "<i>first"]) {
      await page.goto("/runs");
      await field(page, "Search runs").fill(words);
      await expectText(lines, /^http\.html_error1 mistakeReached.*<i>first<\/i>$/);
    }
    await lines.click();
    await expectText(
      page.getByRole("main"),
      /What the client didReached.*replyMatched 1, fired 1.*Mistakes.*Messages.*tools\/call/s,
    );
    await expectAccessible(page);
  },
);

browserTest("the catalog needs no sign-in", async () => {
  const page = await open("/", { signedIn: false });
  await page.getByRole("link", { name: "See every fault" }).click();
  for (const [words, found] of [
    ["502", /http\.html_error/],
    ["tools/list", /catalog\.pagination/],
    ["disconnect", /errors\.connection_close/],
  ]) {
    await field(page, "Search scenarios").fill(words);
    await expectText(page.getByRole("listitem"), found);
  }
  await expectAccessible(page);
  await page.getByRole("link", { name: /errors\.connection_close/ }).click();
  await expectText(page.getByRole("main"), /A correct client.*How known clients did.*Codex/s);
  await expectAccessible(page);
});

browserTest("Back finds its place in the catalog, and a page has results over stdio", async () => {
  const page = await open("/catalog", { signedIn: false });
  const scrolled = () => page.getByRole("main").evaluate((main) => main.scrollTop);
  const link = page.getByRole("link", { name: /framing\.unicode/ });
  await link.scrollIntoViewIfNeeded();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const place = await scrolled();
  expect(place).toBeGreaterThan(0);
  await link.click();
  await expectText(page.getByRole("main"), /How known clients did.*Go SDK over stdio/s);
  await page.goBack();
  await expect.poll(scrolled).toBe(place);
});

browserTest("a label does not turn the console's words, nor a blank group hide a run", async () => {
  const { id } = await server.api.arm({ scenario: "baseline", label: "\u202eabc", group: "  " });
  const page = await open(`/runs?id=${id}`);
  await page.getByRole("link", { name: "All runs" }).waitFor();
  expect(await page.locator("bdi").textContent()).toBe("\u202eabc");
});
