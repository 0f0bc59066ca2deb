import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const executablePath =
  process.env.CHROME_PATH ||
  // The shell is the same engine without the browser's own windows, and takes far less time.
  ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)))
    .find((path) => existsSync(path));

if (!executablePath) {
  const absence = "There is no chromium on PATH, and CHROME_PATH is not set";
  if (process.env.CI) throw new Error(`${absence}. CI must run the browser tests.`);
  process.stderr.write(`${absence}, so the browser tests are skipped.\n`);
}

export const browserTest = (name, body) => test(name, { skip: !executablePath }, body);

const disabledFeatures = [
  // The address bar's popups double the cost of a window.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // With it, Chromium 156 crashes in its DevTools code on one in four reloads of a background tab.
  "RenderDocument",
  // This list takes the place of Playwright's own, which needs these two to drive a page.
  "DestroyProfileOnBrowserClose",
  "PaintHolding",
];

const args = [
  "--disable-gpu",
  // No page lives long enough to repay the optimizing compilers.
  "--js-flags=--max-optimized-bytecode-size=0",
  // No name resolves, so neither a page nor Chromium itself can reach beyond loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  `--disable-features=${disabledFeatures.join(",")}`,
];

const AXE = readFileSync(fileURLToPath(import.meta.resolve("axe-core/axe.min.js")), "utf8");

export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

/**
 * One browser for the tests of a file. Gives a function that opens a page with no cookies.
 * A test fails if its page throws, or breaks the Content Security Policy.
 */
export function sharedBrowser(server) {
  let browser;
  beforeAll(async () => {
    if (executablePath) browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  return async function open(path, { signedIn = true, prepare, ...options } = {}) {
    const context = await browser.newContext({
      baseURL: server.url,
      viewport: { width: 1440, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const page = await context.newPage();
    page.setDefaultTimeout(20_000);
    const troubles = [];
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("console", (line) => {
      if (/Content Security Policy/.test(line.text())) troubles.push(line.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(troubles).toEqual([]);
    });
    await prepare?.(page);
    await page.goto(signedIn ? `${path}#token=${server.token}` : path);
    if (signedIn) await barOf(page).waitFor();
    return page;
  };
}

/** Runs these rules of axe, or all of them, on the page as it is. */
export async function expectNoViolations(page, rules) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(`${AXE};0`);
  const options = { resultTypes: ["violations"], runOnly: rules };
  const violations = await page.evaluate(
    async (options) => (await window.axe.run(document, options)).violations,
    options,
  );
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
  expect(found).toEqual([]);
}

/** In both themes. They differ in colour alone, so the dark one needs only the rules on that. */
export async function expectAccessible(page) {
  await expectNoViolations(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await expectNoViolations(page, ["color-contrast", "link-in-text-block"]);
  await page.emulateMedia({ colorScheme: "light" });
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, name) => within.getByLabel(name, { exact: true });
export const barOf = (page) => page.getByRole("region", { name: "Current run" });
export const rowsOf = (page) => page.locator("table.record tbody tr");

export const goTo = (page, name) =>
  page.getByRole("navigation", { name: "Console" }).getByRole("link", { name }).click();

export const expectText = (locator, text) =>
  expect.poll(async () => (await locator.allTextContents()).join("\n")).toMatch(text);

/** Presses a copy button, and gives what it put on the clipboard. */
export async function copied(page, what) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await button(page, `Copy ${what}`).click();
  const read = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(read).not.toBe("");
  return read();
}

/** Makes a scenario or a script the account's current run. */
export async function armCurrent(server, body) {
  const response = await server.fetch("/api/scenario", { method: "PUT", body });
  expect(response.status).toBe(200);
  return response.json();
}

/** Arms a scenario as the CLI does, and waits for the console to hear of it. */
export async function armFromOutside(server, page, body) {
  await armCurrent(server, body);
  await barOf(page).locator("code").getByText(body.scenario).waitFor();
}
